"""Maya's attributes that steer nothing in the simulation."""


class BodyBookkeeping:
    pass


class ClothBookkeeping:
    pass


class RigidBookkeeping:
    pass


class SolverBookkeeping:
    pass
