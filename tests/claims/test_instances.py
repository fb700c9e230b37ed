from contextuality.claims.ledger import settle


def test_networks_collide_just_below_the_bound_and_not_just_above():
    assert settle("theorem-2-instances").verdict == "checked"
    assert settle("theorem-2-instances", sign=-1).verdict == "open"
