//! Takes a deterministic run through every sequence of the choices that it asks for, by running it again and again.

#[derive(Clone, Copy)]
struct Choice {
    taken: usize,
    /// How many there were to choose from.
    count: usize,
}

#[derive(Default)]
pub(crate) struct ChoiceEnumerator {
    /// Those of the run in hand. The ones that it has not asked for yet are those of the run before.
    choices: Vec<Choice>,
    asked: usize,
}

impl ChoiceEnumerator {
    /// One of `0..count`.
    pub(crate) fn choose(&mut self, count: usize) -> usize {
        if count < 2 {
            return 0;
        }
        if self.asked == self.choices.len() {
            self.choices.push(Choice { taken: 0, count });
        }
        self.asked += 1;
        self.choices[self.asked - 1].taken
    }

    /// One that makes these choices first.
    pub(crate) fn set_to(choices: &[u32]) -> Self {
        Self { choices: choices.iter().map(|&taken| Choice { taken: taken as usize, count: 0 }).collect(), asked: 0 }
    }

    /// The choices of the run in hand.
    pub(crate) fn choices(&self) -> impl Iterator<Item = u32> {
        self.choices.iter().map(|choice| choice.taken as u32)
    }

    /// How many choices the run in hand has made, and how many of its first are those of the run before.
    pub(crate) fn progress(&self) -> (usize, usize) {
        (self.asked, self.choices.len().saturating_sub(1))
    }

    /// Goes on as if this many choices had been made again.
    pub(crate) fn skip_to(&mut self, asked: usize) {
        self.asked = asked;
    }

    /// Makes ready for the next run. `false` once all have been made, and then it is as new.
    pub(crate) fn advance(&mut self) -> bool {
        self.asked = 0;
        while let Some(Choice { taken, count }) = self.choices.pop() {
            if taken + 1 < count {
                self.choices.push(Choice { taken: taken + 1, count });
                return true;
            }
        }
        false
    }
}
