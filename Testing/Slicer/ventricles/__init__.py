"""What a clinician does with the panel, with the values that it must show."""

from Testing.Slicer.ventricles import correcting, exporting, keeping, measuring

SCENARIOS = (*measuring.SCENARIOS, *correcting.SCENARIOS, *keeping.SCENARIOS, *exporting.SCENARIOS)

_NEED_THE_PHANTOM = (
    measuring.the_sample_is_measured_with_no_click,
    measuring.a_scan_that_is_not_a_head_ct_is_refused_in_the_panel,
    measuring.a_later_scan_is_compared_with_an_earlier_one,
    correcting.alpha_is_estimated_from_a_drawn_segment,
    keeping.a_scene_of_an_earlier_release_is_shown_and_corrected_without_a_run,
    exporting.two_patients_are_not_compared_and_a_report_is_named_only_on_request,
    exporting.an_export_holds_the_dragged_caliper_and_serves_as_the_earlier_result,
)
ON_A_REAL_HEAD = tuple(scenario for scenario in SCENARIOS if scenario not in _NEED_THE_PHANTOM)
