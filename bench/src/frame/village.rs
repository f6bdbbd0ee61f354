//! Writes seeded action files like a game's: rooms behind locked doors, things to gather, and recipes that use them up.
//!
//! Most things can be had in two ways at different costs, and about a sixth of the actions serve no goal.

use std::fmt::Write;

use foreknow_runtime::splitmix;

/// The state of a seeded RNG.
pub(super) struct Random(pub(super) u64);

impl Random {
    pub(super) fn below(&mut self, bound: usize) -> usize {
        (splitmix::next(&mut self.0) % bound as u64) as usize
    }
}

struct Village {
    random: Random,
    rooms: usize,
    /// The variables that are true or false.
    flags: Vec<String>,
    actions: Vec<String>,
    /// What a recipe can call for.
    items: Vec<String>,
    goals: String,
}

/// An action file with exactly so many actions, and a goal for each thing that can be crafted.
pub(super) fn action_file(actions: usize) -> String {
    let mut village = Village {
        random: Random(actions as u64),
        rooms: 2 + actions / 16,
        flags: Vec::new(),
        actions: Vec::new(),
        items: Vec::new(),
        goals: String::new(),
    };
    for room in 1..village.rooms {
        village.add_way_into(room);
    }
    let chest = village.anywhere();
    village.flags.push("looted".into());
    village.add_action("loot", &format!("{chest} & !looted"), "looted = true, coins = 3", 2);
    // A recipe calls for two different things.
    while village.actions.len() < actions / 2 || village.items.len() < 2 {
        village.add_material();
    }
    while village.actions.len() < actions * 5 / 6 - 1 {
        village.add_product();
    }
    while village.actions.len() < actions {
        village.add_chore();
    }
    village.text()
}

impl Village {
    /// The condition of being in some room.
    fn anywhere(&mut self) -> String {
        format!("at = room{}", self.random.below(self.rooms))
    }

    fn add_flag(&mut self, kind: &str) -> String {
        let name = format!("{kind}{}", self.flags.len());
        self.flags.push(name.clone());
        name
    }

    /// It costs from `least_cost` to twice that.
    fn add_action(&mut self, verb: &str, when: &str, set: &str, least_cost: usize) {
        let number = self.actions.len();
        let cost = least_cost + self.random.below(least_cost + 1);
        self.actions.push(format!("[actions.{verb}{number}]\nwhen = \"{when}\"\nset = {{ {set} }}\ncost = {cost}\n"));
    }

    /// Joins a room to an earlier one. Each third way has a door, whose key lies on the near side.
    fn add_way_into(&mut self, room: usize) {
        let from = self.random.below(room);
        let mut when = format!("at = room{from}");
        if room % 3 == 2 {
            let door = self.add_flag("open");
            let key = self.add_flag("key");
            let hiding_place = self.random.below(room);
            self.add_action(
                "take",
                &format!("at = room{hiding_place} & !{key} & !{door}"),
                &format!("{key} = true"),
                1,
            );
            self.add_action(
                "unlock",
                &format!("{when} & {key} & !{door}"),
                &format!("{door} = true, {key} = false"),
                1,
            );
            self.add_action("force", &format!("{when} & !{door}"), &format!("{door} = true"), 6);
            when = format!("{when} & {door}");
        }
        self.add_action("go", &when, &format!("at = \"room{room}\""), 2);
        self.add_action("go", &format!("at = room{room}"), &format!("at = \"room{from}\""), 2);
    }

    fn add_material(&mut self) {
        let material = self.add_flag("material");
        let source = self.anywhere();
        self.add_action("gather", &format!("{source} & !{material}"), &format!("{material} = true"), 2);
        if self.random.below(2) == 0 {
            let shop = self.anywhere();
            let set = format!("{material} = true, coins = \"coins - 1\"");
            self.add_action("buy", &format!("{shop} & coins >= 1 & !{material}"), &set, 1);
        }
        self.items.push(material);
    }

    fn add_product(&mut self) {
        let product = self.add_flag("product");
        for _ in 0..2 {
            let first = self.random.below(self.items.len());
            let second = (first + 1 + self.random.below(self.items.len() - 1)) % self.items.len();
            let workshop = self.anywhere();
            let [first, second] = [&self.items[first], &self.items[second]];
            let when = format!("{workshop} & {first} & {second} & !{product}");
            let set = format!("{product} = true, {first} = false, {second} = false");
            self.add_action("craft", &when, &set, 2);
        }
        let _ = writeln!(self.goals, "[goals.Have_{product}]\npossible = \"{product}\"");
        self.items.push(product);
    }

    fn add_chore(&mut self) {
        let chore = self.add_flag("done");
        let place = self.anywhere();
        self.add_action("tidy", &format!("{place} & !{chore}"), &format!("{chore} = true"), 1);
    }

    fn text(&self) -> String {
        let rooms = Vec::from_iter((0..self.rooms).map(|room| format!("room{room}")));
        let mut text = format!("format = 1\n[variables]\nat = {rooms:?}\ncoins = {{ min = 0, max = 3 }}\n");
        for flag in &self.flags {
            let _ = writeln!(text, "{flag} = \"bool\"");
        }
        text + &self.actions.concat() + &self.goals
    }
}
