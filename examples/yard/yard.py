"""A walled yard in Panda3D's Bullet physics. A thief makes for the chest, and watchmen try to catch him."""

import math
import random

from panda3d.bullet import BulletBoxShape, BulletRigidBodyNode, BulletShape, BulletSphereShape, BulletWorld
from panda3d.core import BitMask32, NodePath, Point3, Vec3

TICK = 0.1
SIGHT = 8.0
LONGEST_ACTION = 60
OPAQUE = BitMask32.bit(1)
CHEST = Point3(0, 0, 0)
POSTS = [Point3(x, y, 0) for x in (-8, 0, 8) for y in (-8, 0, 8) if x or y]
# The centre and the half sizes of each.
WALLS = [(-12, 0, 0.5, 12), (12, 0, 0.5, 12), (0, -12, 12, 0.5), (0, 12, 12, 0.5)]
PILLARS = [(x, y, 0.8, 0.8) for x in (-4.5, 4) for y in (-4, 4.5)]


class Yard:
    def __init__(self, seed: int, watchmen: int) -> None:
        self.rng = random.Random(seed)
        self.world = BulletWorld()
        self.scene = NodePath("yard")
        for x, y, width, depth in WALLS + PILLARS:
            self.body(BulletBoxShape(Vec3(width, depth, 2)), Point3(x, y, 0), mass=0)
        self.thief = self.body(BulletSphereShape(0.4), self.gate(), mass=70)
        self.watchmen = [Watchman(self) for _ in range(watchmen)]

    def body(self, shape: BulletShape, place: Point3, mass: float) -> NodePath:
        node = BulletRigidBodyNode("body")
        node.add_shape(shape)
        node.set_mass(mass)
        node.set_linear_factor(Vec3(1, 1, 0))
        node.set_angular_factor(Vec3(0))
        node.set_deactivation_enabled(False)
        path = self.scene.attach_new_node(node)
        path.set_pos(place)
        path.set_collide_mask(BitMask32.bit(0) if mass else BitMask32.all_on())
        self.world.attach(node)
        return path

    def gate(self) -> Point3:
        along, side = self.rng.uniform(-10, 10), self.rng.choice((-10.5, 10.5))
        return Point3(along, side, 0) if self.rng.random() < 0.5 else Point3(side, along, 0)

    def step(self) -> list[tuple[int, str, bool]]:
        """Moves everyone, and returns the actions that have ended: whose, which, and whether it succeeded."""
        if steer(self.thief, CHEST, speed=2.0):
            self.thief.set_pos(self.gate())
        ended = [(number, *end) for number, each in enumerate(self.watchmen) if (end := each.act())]
        self.world.do_physics(TICK, 0)
        for each in self.watchmen:
            each.look()
        return ended


class Watchman:
    def __init__(self, yard: Yard) -> None:
        self.yard = yard
        self.body = yard.body(BulletSphereShape(0.4), yard.rng.choice(POSTS) + Vec3(yard.rng.random(), 0, 0), mass=80)
        self.heading = yard.rng.uniform(0, math.tau)
        self.action: str | None = None
        self.post = CHEST
        self.ticks = 0
        self.sees_thief = False
        self.catches = 0.0
        self.seconds_in_sight = 0.0

    def begin(self, action: str) -> None:
        self.action, self.ticks = action, 0
        self.post = self.yard.rng.choice(POSTS) if action == "Patrol" else CHEST + Vec3(1.5, 0, 0)

    def stop(self) -> None:
        self.action = None

    def act(self) -> tuple[str, bool] | None:
        self.body.node().set_linear_velocity(Vec3(0))
        action, self.ticks = self.action, self.ticks + 1
        if action is None:
            return None
        if action == "LookAround":
            self.heading += math.tau / 10
            is_done = self.ticks >= 10
        else:
            goal = self.yard.thief.get_pos() if action == "Chase" else self.post
            way = goal - self.body.get_pos()
            self.heading = math.atan2(way.y, way.x)
            is_done = steer(self.body, goal, speed=4.0 if action == "Chase" else 2.0)
        if is_done and action == "Chase":
            self.catches += 1
            self.yard.thief.set_pos(self.yard.gate())
        if not is_done and self.ticks < LONGEST_ACTION:
            return None
        self.stop()
        return action, is_done

    def look(self) -> None:
        here, there = self.body.get_pos(), self.yard.thief.get_pos()
        way = there - here
        is_ahead = way.x * math.cos(self.heading) + way.y * math.sin(self.heading) > 0.3 * way.length()
        is_near = is_ahead and way.length() < SIGHT
        self.sees_thief = is_near and not self.yard.world.ray_test_closest(here, there, OPAQUE).has_hit()
        self.seconds_in_sight += TICK * self.sees_thief


def steer(body: NodePath, goal: Point3, speed: float) -> bool:
    """Pushes a body towards a place, and says whether it is there."""
    way = goal - body.get_pos()
    # Veering a little takes it round a pillar.
    body.node().set_linear_velocity((way + Vec3(way.y, -way.x, 0) * 0.15).normalized() * speed)
    return bool(way.length() < 1.0)
