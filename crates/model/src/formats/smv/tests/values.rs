//! Random expressions over booleans, integers, sets and words, against plain arithmetic on 128 bits.

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use super::meaning::Type;
use super::*;

const WIDTHS: [u8; 8] = [1, 2, 3, 8, 32, 33, 63, 64];

/// An expression, and its value where the variables have the values that were chosen for them.
struct Sample {
    text: String,
    value: i128,
}

#[derive(Clone, Copy)]
struct Word {
    signed: bool,
    width: u8,
}

const INTEGER: Word = Word { signed: true, width: 32 };

impl Word {
    fn wrap(self, value: i128) -> i128 {
        let bits = value.rem_euclid(1 << self.width);
        if self.signed && bits >> (self.width - 1) == 1 { bits - (1 << self.width) } else { bits }
    }

    fn literal(self, value: i128) -> String {
        format!("0{}h{}_{:x}", if self.signed { 's' } else { 'u' }, self.width, value.rem_euclid(1 << self.width))
    }
}

fn sample(text: String, value: impl Into<i128>) -> Sample {
    Sample { text, value: value.into() }
}

struct Generator {
    rng: Pcg64,
    declarations: String,
    /// By slot.
    slots: Vec<i64>,
}

impl Generator {
    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        *items.choose(&mut self.rng).unwrap()
    }

    /// A new variable that has `value`, or the constant itself, which the reader folds.
    fn leaf(&mut self, declared: &str, literal: String, value: i128) -> Sample {
        if self.rng.random_bool(0.3) {
            return sample(literal, value);
        }
        let name = format!("v{}", self.slots.len());
        self.declarations += &format!("VAR {name} : {declared};\n");
        self.slots.extend([value as i64, 0]);
        sample(name, value)
    }

    fn small(&mut self, low: i128, high: i128) -> Sample {
        let value = self.rng.random_range(low..=high);
        self.leaf(&format!("{low}..{high}"), format!("({value})"), value)
    }

    fn word_type(&mut self) -> Word {
        Word { signed: self.rng.random(), width: self.pick(&WIDTHS) }
    }

    /// Often a value at which something wraps.
    fn word_value(&mut self, ty: Word) -> i128 {
        let any = self.rng.random();
        let half = 1 << (ty.width - 1);
        ty.wrap(self.pick(&[0, 1, 3, -1, half, half - 1, any, any]))
    }

    /// The operators that integers and words share. `divisor` is never 0.
    fn arithmetic(&mut self, ty: Word, a: Sample, b: Sample, divisor: Sample) -> Sample {
        let (text, value) = match self.rng.random_range(0..9) {
            0 => (format!("({} + {})", a.text, b.text), a.value + b.value),
            1 => (format!("({} - {})", a.text, b.text), a.value - b.value),
            2 => (format!("({} * {})", a.text, b.text), a.value.wrapping_mul(b.value)),
            3 => (format!("({} / {})", a.text, divisor.text), a.value / divisor.value),
            4 => (format!("({} mod {})", a.text, divisor.text), a.value % divisor.value),
            5 => (format!("(- {})", a.text), -a.value),
            6 => (format!("max({}, {})", a.text, b.text), a.value.max(b.value)),
            7 => (format!("min({}, {})", a.text, b.text), a.value.min(b.value)),
            _ => {
                let guard = self.boolean(0);
                (
                    format!("({} ? {} : {})", guard.text, a.text, b.text),
                    if guard.value == 1 { a.value } else { b.value },
                )
            }
        };
        sample(text, ty.wrap(value))
    }

    fn integer(&mut self, depth: u32) -> Sample {
        if depth == 0 {
            let most = self.pick(&[3, 3, 100, i32::MAX.into()]);
            return self.small(-most, most);
        }
        match self.rng.random_range(0..8) {
            0 => {
                let a = self.integer(depth - 1);
                sample(format!("abs({})", a.text), INTEGER.wrap(a.value.abs()))
            }
            1 => {
                let [a, b] = [(); 2].map(|()| self.boolean(depth - 1));
                sample(format!("count({}, {})", a.text, b.text), a.value + b.value)
            }
            2 => {
                let ty = self.word_type();
                let word = self.word(ty, depth - 1);
                sample(format!("toint({})", word.text), INTEGER.wrap(word.value))
            }
            3 => {
                let elements = [(); 3].map(|()| self.integer(depth - 1));
                let index = self.small(0, 2);
                let [a, b, c] = elements.each_ref().map(|element| &element.text);
                sample(format!("[{a}, {b}, {c}][{}]", index.text), elements[index.value as usize].value)
            }
            _ => {
                let [a, b] = [(); 2].map(|()| self.integer(depth - 1));
                let divisor = if self.rng.random() { self.small(1, 7) } else { self.small(-7, -1) };
                self.arithmetic(INTEGER, a, b, divisor)
            }
        }
    }

    fn word(&mut self, ty: Word, depth: u32) -> Sample {
        let Word { signed, width } = ty;
        if depth == 0 {
            let value = self.word_value(ty);
            return self.leaf(
                &format!("{}signed word[{width}]", if signed { "" } else { "un" }),
                ty.literal(value),
                value,
            );
        }
        let (text, value) = match self.rng.random_range(0..10) {
            0 | 1 => {
                let [a, b] = [(); 2].map(|()| self.word(ty, depth - 1));
                let [x, y] = [a.value, b.value];
                let (sign, value) =
                    self.pick(&[("&", x & y), ("|", x | y), ("xor", x ^ y), ("xnor", !(x ^ y)), ("->", !x | y)]);
                (format!("({} {sign} {})", a.text, b.text), value)
            }
            2 => {
                let a = self.word(ty, depth - 1);
                let by = self.small(0, width.into());
                let (sign, value) = self.pick(&[("<<", a.value << by.value), (">>", a.value >> by.value)]);
                (format!("({} {sign} {})", a.text, by.text), value)
            }
            3 => {
                let a = self.word(Word { signed: !signed, width }, depth - 1);
                (format!("{}signed({})", if signed { "" } else { "un" }, a.text), a.value)
            }
            4 => {
                let old = self.pick(&WIDTHS);
                let a = self.word(Word { signed, width: old }, depth - 1);
                // A signed word keeps its sign, and as many of its lowest bits as then fit.
                let low = a.value.rem_euclid(1 << (width - 1));
                let kept = if a.value < 0 { low - (1 << (width - 1)) } else { low };
                (format!("resize({}, {width})", a.text), if signed && width < old { kept } else { a.value })
            }
            5 if !signed => {
                let whole = Word { signed: self.rng.random(), width: self.rng.random_range(width..=64) };
                let low = self.rng.random_range(0..=whole.width - width);
                let a = self.word(whole, depth - 1);
                (format!("{}[{}:{low}]", a.text, low + width - 1), a.value >> low)
            }
            6 if !signed && width > 1 => {
                let below = self.rng.random_range(1..width);
                let [high, low] = [width - below, below].map(|width| Word { signed: self.rng.random(), width });
                let [high, low] = [high, low].map(|ty| self.word(ty, depth - 1));
                (format!("({} :: {})", high.text, low.text), high.value << below | low.value.rem_euclid(1 << below))
            }
            _ => {
                let [a, b] = [(); 2].map(|()| self.word(ty, depth - 1));
                let divisor = ty.wrap(self.word_value(ty) | 1);
                return self.arithmetic(ty, a, b, sample(ty.literal(divisor), divisor));
            }
        };
        sample(text, ty.wrap(value))
    }

    /// A set of small integers, and its members.
    fn set(&mut self, depth: u32) -> (String, BTreeSet<i128>) {
        match self.rng.random_range(0..if depth == 0 { 2 } else { 4 }) {
            0 => {
                let low = self.rng.random_range(0..4);
                let high = self.rng.random_range(low..5);
                (format!("({low}..{high})"), (low..=high).collect())
            }
            1 => {
                let [a, b] = [(); 2].map(|()| self.small(0, 4));
                (format!("{{{}, {}}}", a.text, b.text), [a.value, b.value].into())
            }
            choice => {
                let [(a, in_a), (b, in_b)] = [(); 2].map(|()| self.set(depth - 1));
                if choice == 2 {
                    return (format!("({a} union {b})"), &in_a | &in_b);
                }
                let guard = self.boolean(0);
                (format!("case {} : {a}; TRUE : {b}; esac", guard.text), if guard.value == 1 { in_a } else { in_b })
            }
        }
    }

    fn boolean(&mut self, depth: u32) -> Sample {
        if depth == 0 {
            let value: bool = self.rng.random();
            return self.leaf("boolean", value.to_string().to_uppercase(), value.into());
        }
        let choice = self.rng.random_range(0..4);
        if choice == 0 {
            let (part, in_part) = self.set(depth - 1);
            let (whole, in_whole) = self.set(2);
            return sample(format!("({part} in {whole})"), in_part.is_subset(&in_whole));
        }
        let ty = self.word_type();
        let [a, b] = [(); 2].map(|()| match choice {
            1 => self.boolean(depth - 1),
            2 => self.integer(depth - 1),
            _ => self.word(ty, depth - 1),
        });
        let [x, y] = [a.value, b.value];
        let (sign, value) = if choice == 1 {
            self.pick(&[
                ("&", x & y == 1),
                ("|", x | y == 1),
                ("->", x <= y),
                ("<->", x == y),
                ("xor", x != y),
                ("xnor", x == y),
            ])
        } else {
            self.pick(&[("=", x == y), ("!=", x != y), ("<", x < y), ("<=", x <= y), (">", x > y), (">=", x >= y)])
        };
        sample(format!("({} {sign} {})", a.text, b.text), value)
    }
}

#[test]
fn random_expressions_have_the_types_and_values_of_plain_arithmetic() {
    for seed in 0..9000 {
        let mut generator =
            Generator { rng: Pcg64::seed_from_u64(seed), declarations: String::new(), slots: Vec::new() };
        let depth = 1 + seed as u32 / 3 % 3;
        let ty = generator.word_type();
        let (sample, ty) = match seed % 3 {
            0 => (generator.boolean(depth), Type::Boolean),
            1 => (generator.integer(depth), Type::Integer),
            _ => (generator.word(ty, depth), Type::Word { signed: ty.signed, width: ty.width }),
        };
        let text = format!("{}DEFINE d := {};", generator.declarations, sample.text);
        let smv = read(&text);
        let meaning = smv.member_of_main("d");
        let Shape::Scalar(expr) = meaning.shape else { panic!("{text}") };
        assert_eq!(meaning.describe(), ty.to_string(), "{text}");
        let mut evaluator = Evaluator::new(&smv.system.exprs);
        assert_eq!(evaluator.value(meaning.fault, &generator.slots), 0, "{text}");
        assert_eq!(evaluator.value(expr, &generator.slots), sample.value as i64, "{text}\n{:?}", generator.slots);
    }
}
