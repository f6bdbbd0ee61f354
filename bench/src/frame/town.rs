//! A map of 128 by 128 cells, in rooms of 7 by 7. Each wall between two rooms has one door.

use foreknow_runtime::{Atom, Capacity, Formula, Goal, Solver, Successors, System, splitmix};

use crate::Outcome;

const SIDE: u8 = 128;
const ROOMS_IN_A_ROW: u8 = SIDE / 8;

pub(super) type Place = (u8, u8);
pub(super) type Way = (i8, i8);

const WAYS: [Way; 4] = [(-1, 0), (0, -1), (0, 1), (1, 0)];

/// Where along its east wall and its south wall a room's doors are.
#[derive(Clone, Copy)]
struct Doors {
    east: u8,
    south: u8,
}

/// A door goes from one cell of a wall to another.
#[derive(Clone, Copy)]
pub(super) struct DoorMove {
    from: Place,
    to: Place,
}

#[derive(Clone)]
pub(super) struct Town {
    rooms: Vec<Doors>,
    /// Where each atom holds.
    pub(super) places: Vec<Place>,
}

pub(super) fn step((x, y): Place, (right, down): Way) -> Place {
    (x.wrapping_add_signed(right), y.wrapping_add_signed(down))
}

pub(super) fn manhattan(from: Place, to: Place) -> u32 {
    u32::from(from.0.abs_diff(to.0)) + u32::from(from.1.abs_diff(to.1))
}

/// The state of a seeded RNG.
pub(super) struct Random(pub(super) u64);

impl Random {
    fn below(&mut self, bound: u8) -> u8 {
        (splitmix::next(&mut self.0) % u64::from(bound)) as u8
    }

    /// Any cell of any room.
    pub(super) fn place(&mut self) -> Place {
        let mut indoors = || self.below(ROOMS_IN_A_ROW) * 8 + self.below(7);
        (indoors(), indoors())
    }
}

fn room_of((x, y): Place) -> usize {
    usize::from(y / 8) * usize::from(ROOMS_IN_A_ROW) + usize::from(x / 8)
}

impl Town {
    pub(super) fn new(places: Vec<Place>, random: &mut Random) -> Self {
        let mut town = Self { rooms: Vec::new(), places };
        town.move_all_doors(random);
        town
    }

    /// A solver with a goal for each of the places.
    pub(super) fn solver(self) -> Outcome<(Solver<Self>, Vec<Goal>)> {
        let atoms = (0..self.places.len() as u32).map(Atom::new);
        let mut solver = Solver::new(self, Capacity::states(usize::from(SIDE).pow(2)))?;
        let goals = atoms.map(|atom| solver.goal(&Formula::atom(atom).ef())).collect::<Result<_, _>>()?;
        Ok((solver, goals))
    }

    #[inline]
    fn is_free(&self, (x, y): Place) -> bool {
        if x >= SIDE || y >= SIDE {
            return false;
        }
        let doors = self.rooms[room_of((x, y))];
        (x % 8 != 7 || y % 8 == doors.east) && (y % 8 != 7 || x % 8 == doors.south)
    }

    /// Every contender uses this one successor function.
    #[inline]
    pub(super) fn moves(&self, place: Place) -> impl Iterator<Item = (Way, Place)> {
        WAYS.into_iter().map(move |way| (way, step(place, way))).filter(|&(_, next)| self.is_free(next))
    }

    pub(super) fn move_all_doors(&mut self, random: &mut Random) {
        self.rooms.clear();
        let doors = std::iter::repeat_with(|| Doors { east: random.below(7), south: random.below(7) });
        self.rooms.extend(doors.take(usize::from(ROOMS_IN_A_ROW).pow(2)));
    }

    /// Any door between two rooms, to any other cell of its wall.
    pub(super) fn random_door_move(&self, random: &mut Random) -> DoorMove {
        let across = random.below(ROOMS_IN_A_ROW - 1) * 8 + 7;
        let along = random.below(ROOMS_IN_A_ROW) * 8;
        let is_east = random.below(2) == 0;
        let cell = |offset| if is_east { (across, along + offset) } else { (along + offset, across) };
        let doors = self.rooms[room_of(cell(0))];
        let offset = if is_east { doors.east } else { doors.south };
        DoorMove { from: cell(offset), to: cell((offset + 1 + random.below(6)) % 7) }
    }

    pub(super) fn move_door(&mut self, door: DoorMove) {
        let (x, y) = door.to;
        let doors = &mut self.rooms[room_of(door.to)];
        if x % 8 == 7 { doors.east = y % 8 } else { doors.south = x % 8 }
    }
}

impl DoorMove {
    /// The cells whose moves change.
    pub(super) fn neighbours(self) -> [[Place; 4]; 2] {
        [self.from, self.to].map(|cell| WAYS.map(|way| step(cell, way)))
    }
}

impl System for Town {
    type State = Place;
    type Action = Way;

    fn successors(&mut self, &place: &Place, out: &mut Successors<'_, Place, Way>) {
        for (way, next) in self.moves(place) {
            out.add(way, next);
        }
    }

    fn holds(&mut self, &place: &Place, atom: Atom) -> bool {
        place == self.places[atom.index()]
    }

    fn estimate(&mut self, &place: &Place, atom: Atom) -> u32 {
        manhattan(place, self.places[atom.index()])
    }
}
