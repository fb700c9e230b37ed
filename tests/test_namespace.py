import contextuality

PUBLIC = """
    Gate InputError Sequence Simulator Token Units W Weyl X Z
    check compile_sequence decide fibre generate graph_state load_checkpoint load_model operator probe
    read_dataset read_sequence replay score simulate square sweep train verify witness write_dataset write_sequence
"""


def test_the_namespace_is_the_one_that_was_promised():
    assert dir(contextuality) == sorted(PUBLIC.split())
