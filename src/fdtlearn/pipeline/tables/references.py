"""What reference learners read on the study's own stimuli."""

from functools import partial

from fdtlearn.pipeline.tables.table import Table, with_ends

_table = partial(Table, made_by="references")

references = _table(
    "references",
    f"protocol:text learner:text {with_ends('nu')} verdict:text reason:text delta_ratio distance "
    "nearest:flag separates:flag settings:text inverse_nu inverse_nu_se",
)
reference_conditions = _table(
    "reference_conditions",
    f"protocol:text learner:text condition:text drive {with_ends('delta_rms')} learning_rate",
)
reference_distances = _table(
    "reference_distances", "protocol:text group:text learner:text distance nearest:flag agrees:flag"
)
recovery = _table("recovery", "group:text learner:text found:text share n_twins:count")
parameter_recovery = _table(
    "parameter_recovery", "group:text learner:text parameter:text twin:count true found"
)
