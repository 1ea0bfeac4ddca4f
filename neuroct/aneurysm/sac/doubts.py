def stands_out(cut):
    return cut.in_sac.any()


def neck_warnings(cut, a, rivals):
    global LAST
    LAST = cut, rivals
    return ()
