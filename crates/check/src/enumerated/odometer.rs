//! Takes a deterministic run through every sequence of the choices that it asks for, by running it again and again.

#[derive(Default)]
pub(crate) struct ChoiceEnumerator {
    /// Each choice of the run in hand, and how many there were to choose from.
    wheels: Vec<(usize, usize)>,
    asked: usize,
}

impl ChoiceEnumerator {
    /// One of `0..count`.
    pub(crate) fn choose(&mut self, count: usize) -> usize {
        if count < 2 {
            return 0;
        }
        if self.asked == self.wheels.len() {
            self.wheels.push((0, count));
        }
        self.asked += 1;
        self.wheels[self.asked - 1].0
    }

    /// One that makes these choices first.
    pub(crate) fn set_to(choices: &[u32]) -> Self {
        Self { wheels: choices.iter().map(|&choice| (choice as usize, 0)).collect(), asked: 0 }
    }

    /// The choices of the run in hand.
    pub(crate) fn choices(&self) -> impl Iterator<Item = u32> {
        self.wheels.iter().map(|wheel| wheel.0 as u32)
    }

    /// How many choices the run in hand has made, and how many of its first are those of the run before.
    pub(crate) fn progress(&self) -> (usize, usize) {
        (self.asked, self.wheels.len().saturating_sub(1))
    }

    /// Goes on as if this many choices had been made again.
    pub(crate) fn skip_to(&mut self, asked: usize) {
        self.asked = asked;
    }

    /// Makes ready for the next run. `false` once all have been made, and then it is as new.
    pub(crate) fn advance(&mut self) -> bool {
        self.asked = 0;
        while let Some((taken, count)) = self.wheels.pop() {
            if taken + 1 < count {
                self.wheels.push((taken + 1, count));
                return true;
            }
        }
        false
    }
}
