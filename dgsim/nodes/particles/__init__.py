"""Particle systems and their emitters. Importing this package registers them."""

from dgsim.nodes.particles.emitter import PointEmitter
from dgsim.nodes.particles.node import NParticle

__all__ = ["NParticle", "PointEmitter"]
