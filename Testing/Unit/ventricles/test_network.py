from neuroct.ventricles.anatomy import network


def test_the_bundled_network_is_small():
    assert network.BUNDLED.stat().st_size < 700_000
