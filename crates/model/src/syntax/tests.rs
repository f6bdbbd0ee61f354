//! Tokens, precedence, places and recovery. A parsed term is compared by its text with every bracket written out.

use foreknow_runtime::Quantifier;
use foreknow_source::{Diagnostic, Source, Sources, Span};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use super::token::{Lexer, Token};
use super::*;

/// The text without its `§`s, and the line and column at which each stood.
pub(crate) fn marked(text: &str) -> (String, Vec<(usize, usize)>) {
    let mut places = Vec::new();
    for (line, text) in text.lines().enumerate() {
        let columns = text.chars().enumerate().filter(|&(_, c)| c == '§');
        places.extend(columns.enumerate().map(|(earlier, (column, _))| (line + 1, column + 1 - earlier)));
    }
    (text.replace('§', ""), places)
}

#[derive(Default)]
struct Parse {
    sources: Sources,
    tree: Tree,
    modules: Vec<Module>,
    skipped: Vec<Name>,
    diagnostics: Vec<Diagnostic>,
}

impl Parse {
    fn file(text: &str) -> Self {
        let mut parse = Self::default();
        let base = parse.sources.add(Source::new("m.smv", text.to_owned()).unwrap()).unwrap();
        (parse.modules, parse.skipped) =
            parse_modules(text, base, &parse.sources, &mut parse.tree, &mut parse.diagnostics);
        parse
    }

    fn expression(text: &str) -> (Self, Term) {
        let parse = Self::file(&format!("MODULE main TRANS {text}"));
        assert!(parse.diagnostics.is_empty(), "{text}: {}", parse.diagnostics[0]);
        let [Item::Constraint(_, term)] = parse.modules[0].items[..] else { panic!("{text}") };
        (parse, term)
    }

    fn text(&self, span: Span) -> &str {
        self.sources.text(span)
    }

    /// A term's operator, and its operands. A leaf has none.
    fn open(&self, term: Term) -> (String, Vec<Term>) {
        let list = |list| self.tree.terms(list);
        let names = &self.tree.names;
        match self.tree.form(term) {
            Form::Broken => ("?".into(), vec![]),
            Form::Boolean(value) => (value.to_string(), vec![]),
            Form::Integer(value) => (value.to_string(), vec![]),
            Form::Name(name) | Form::Quoted(name) => (names.text(name).into(), vec![]),
            Form::Real(_) | Form::Word { .. } | Form::This => (self.text(self.tree.span(term)).into(), vec![]),
            Form::Field(owner, name) => (format!(".{}", names.text(name)), vec![owner]),
            Form::Index(array, index) => ("Index".into(), vec![array, index]),
            Form::Bits { word, high, low } => ("Bits".into(), vec![word, high, low]),
            Form::Not(operand) => ("Not".into(), vec![operand]),
            Form::Negate(operand) => ("Negate".into(), vec![operand]),
            Form::Next(operand) => ("next".into(), vec![operand]),
            Form::And(operands) => ("And".into(), list(operands)),
            Form::Or(operands) => ("Or".into(), list(operands)),
            Form::Binary(operator, a, b) => (format!("{operator:?}"), vec![a, b]),
            Form::Range(low, high) => ("Range".into(), vec![low, high]),
            Form::Set(members) => ("Set".into(), list(members)),
            Form::Array(elements) => ("Array".into(), list(elements)),
            Form::Case { branches, .. } => ("Case".into(), list(branches)),
            Form::Choice { guard, then, otherwise } => ("Choice".into(), vec![guard, then, otherwise]),
            Form::Call(builtin, arguments) => (format!("{builtin:?}"), list(arguments)),
            Form::Apply(name, arguments) => (names.text(name).into(), list(arguments)),
            Form::Ctl(Quantifier::Exists, tense, operands) => (format!("E{tense:?}"), list(operands)),
            Form::Ctl(Quantifier::All, tense, operands) => (format!("A{tense:?}"), list(operands)),
            Form::Ctl(_, tense, operands) => (format!("Force{tense:?}"), list(operands)),
            Form::Ltl { letter, operands, .. } => (char::from(letter).into(), list(operands)),
        }
    }

    fn show(&self, term: Term) -> String {
        let (operator, operands) = self.open(term);
        if operands.is_empty() {
            return operator;
        }
        format!("({operator} {})", Vec::from_iter(operands.iter().map(|&operand| self.show(operand))).join(" "))
    }

    /// The names that the first module declares or assigns.
    fn targets(&self) -> String {
        let names = self.modules[0].items.iter().filter_map(|item| match *item {
            Item::Variable { name, .. } | Item::Define { name, .. } | Item::Assignment { target: name, .. } => {
                Some(name)
            }
            _ => None,
        });
        Vec::from_iter(names.map(|name| self.show(name))).join(" ")
    }
}

fn parsed(text: &str) -> String {
    let (parse, term) = Parse::expression(text);
    parse.show(term)
}

/// The term of a goal over a model that has these names, or the first error.
fn goal(text: &str, names: &[&str]) -> Result<String, String> {
    let mut parse = Parse::default();
    let base = parse.sources.add(Source::new("goal", text.to_owned()).unwrap()).unwrap();
    match parse_formula(text, base, &parse.sources, &mut parse.tree, &|name| names.contains(&name)) {
        Ok((_, term)) => Ok(parse.show(term)),
        Err(error) => Err(error.diagnostics()[0].message()),
    }
}

fn words(text: &str) -> Vec<&str> {
    let mut lexer = Lexer::new(text, None);
    std::iter::from_fn(|| (lexer.next() != Token::End).then(|| lexer.text())).collect()
}

/// Parses a file in which `§` marks where each error must be. Each message must hold its words.
#[track_caller]
fn assert_errors(text: &str, messages: &[&str]) -> Parse {
    let (text, places) = marked(text);
    let parse = Parse::file(&text);
    let found = Vec::from_iter(parse.diagnostics.iter().map(Diagnostic::message));
    assert_eq!(Vec::from_iter(parse.diagnostics.iter().filter_map(Diagnostic::position)), places, "{text}: {found:?}");
    assert_eq!(found.len(), messages.len());
    for (found, wanted) in found.iter().zip(messages) {
        assert!(found.contains(wanted), "{text}: {found}");
    }
    parse
}

#[test]
fn the_longest_operator_is_taken() {
    assert_eq!(words("x:=y::z<->1..2<=3<<4!=5>=6 ->!w").join(" "), "x := y :: z <-> 1 .. 2 <= 3 << 4 != 5 >= 6 -> ! w");
}

#[test]
fn a_name_in_a_file_runs_through_dollars_hashes_and_minus_signs() {
    assert_eq!(words("a-1 b$#2 -c p->q d--e"), ["a-1", "b$#2", "-", "c", "p-", ">", "q", "d--e"]);
    assert_eq!(words("체력 santé स्वास्थ्य"), ["체력", "santé", "स्वास्थ्य"]);
}

#[test]
fn comments_are_skipped_and_do_not_nest() {
    assert_eq!(words("a -- b /--\nc /-- d\n -- /-- --/ e --"), ["a", "c", "e"]);
    assert_eq!(without_comments("  AG(a -- why\n\t&  /-- not --/b)"), "AG(a & b)");
    assert!(starts_with_module("-- a model\n/-- of old --/ MODULE main"));
    assert!(!starts_with_module("MODULES = 3"));
}

#[test]
fn a_plain_name_is_ascii_and_not_reserved() {
    for name in ["a", "_x", "hp-1", "AGE", "Var", "cases"] {
        assert!(is_plain_name(name), "{name}");
    }
    for name in ["", "1a", "-a", "a b", "é", "A", "AG", "VAR", "case", "count", "self"] {
        assert!(!is_plain_name(name), "{name}");
    }
}

#[test]
fn word_constants_have_the_width_and_the_bits_that_they_spell() {
    let word = |text| match literal::number(text) {
        Ok(Form::Word { signed, width, bits }) => (signed, width, bits),
        other => panic!("{text}: {other:?}"),
    };
    assert_eq!(word("0ub4_1_001"), (false, 4, 9));
    assert_eq!(word("0b_0011"), (false, 4, 3));
    assert_eq!(word("0so_17"), (true, 6, 15));
    assert_eq!(word("0sH8_fF"), (true, 8, 255));
    assert_eq!(word("0sd8_128"), (true, 8, 128));
    assert_eq!(word("0ud64_18446744073709551615"), (false, 64, u64::MAX));
    for (text, cause) in [
        ("0ud8_256", "does not fit in 8 bits"),
        ("0sd8_129", "does not fit in 8 bits"),
        ("0ud64_18446744073709551616", "does not fit in 64 bits"),
        ("0d_5", "needs a width"),
        ("0ub0_0", "1 to 64 bits"),
        ("0ub65_1", "1 to 64 bits"),
        ("0ub2_12", "is not a number"),
        ("0ub2_", "is not a number"),
        ("0u", "is not a number"),
        ("3rd", "is not a number"),
        ("9223372036854775808", "too large"),
    ] {
        assert!(literal::number(text).unwrap_err().contains(cause), "{text}");
    }
}

#[test]
fn operators_bind_as_in_nusmv() {
    for (text, expected) in [
        ("!a = b", "(Equal (Not a) b)"),
        ("-a * b + -3", "(Add (Multiply (Negate a) b) -3)"),
        ("a - b - c", "(Subtract (Subtract a b) c)"),
        ("a -> b -> c", "(Implies a (Implies b c))"),
        ("a & b & c | d xor e | f", "(Or (Xor (Or (And a b c) d) e) f)"),
        ("a ? b : c ? d : e <-> f", "(Iff (Choice a b (Choice c d e)) f)"),
        ("a in 1..n + 1 union {b}", "(In a (Union (Range 1 (Add n 1)) (Set b)))"),
        ("!m.w[i][3:0] :: next(v)", "(Concat (Not (Bits (Index (.w m) i) 3 0)) (next v))"),
        ("case a : 1; TRUE : max(b, 2); esac + 1", "(Add (Case a 1 true (Max b 2)) 1)"),
    ] {
        assert_eq!(parsed(text), expected);
    }
}

#[test]
fn a_temporal_operator_takes_a_comparison_and_no_more() {
    for (text, expected) in [
        ("AG a = b & c", "(And (AAlways (Equal a b)) c)"),
        ("!EF AX a -> b", "(Implies (Not (EEventually (ANext a))) b)"),
        ("E [a & b U c | d]", "(EUntil (And a b) (Or c d))"),
        ("A [a BU 1..3 E [b U c]]", "(AUntil a (EUntil b c) 1 3)"),
        ("ABF 0..2 a", "(AEventually a 0 2)"),
        ("G a U b = c S d & e", "(And (S (U (G a) (Equal b c)) d) e)"),
        ("F [1, 2] X a", "(F (X a) 1 2)"),
    ] {
        assert_eq!(parsed(text), expected);
    }
}

/// The binary operators by level, loosest first, as the manual of NuSMV lists them. `?:` is at level 2.
const LEVELS: [&[(&str, &str)]; 12] = [
    &[("->", "Implies")],
    &[("<->", "Iff")],
    &[],
    &[("|", "Or"), ("xor", "Xor"), ("xnor", "Xnor")],
    &[("&", "And")],
    &[("=", "Equal"), ("!=", "Unequal"), ("<", "Less"), ("<=", "AtMost"), (">", "Greater"), (">=", "AtLeast")],
    &[("in", "In")],
    &[("union", "Union")],
    &[("<<", "ShiftLeft"), (">>", "ShiftRight")],
    &[("+", "Add"), ("-", "Subtract")],
    &[("*", "Multiply"), ("/", "Divide"), ("mod", "Mod")],
    &[("::", "Concat")],
];

/// A random expression: with only the brackets that it needs, and as [`Parse::show`] must give it.
struct Sample {
    text: String,
    shown: String,
    level: usize,
}

impl Sample {
    fn new(rng: &mut Pcg64, depth: u32) -> Self {
        if depth == 0 {
            let name = *["a", "b", "c"].choose(rng).unwrap();
            return Self { text: name.into(), shown: name.into(), level: LEVELS.len() };
        }
        let [a, b, c] = [depth - 1, rng.random_range(0..depth), depth / 2].map(|depth| Self::new(rng, depth));
        let (a, b) = if rng.random() { (a, b) } else { (b, a) };
        let level = rng.random_range(0..=LEVELS.len());
        let (text, shown) = match LEVELS.get(level) {
            None => {
                let (sign, name) = *[("!", "Not"), ("- ", "Negate")].choose(rng).unwrap();
                (format!("{sign}{}", a.at(level)), format!("({name} {})", a.shown))
            }
            Some([]) => (
                format!("{} ? {} : {}", a.at(level + 1), b.text, c.at(level)),
                format!("(Choice {} {} {})", a.shown, b.shown, c.shown),
            ),
            Some(operators) => {
                let &(sign, name) = operators.choose(rng).unwrap();
                let [left, right] = match sign {
                    "->" => [level + 1, level],
                    // A run of one of these is a single list.
                    "&" | "|" if a.shown.starts_with(&format!("({name} ")) => [level + 1; 2],
                    _ => [level, level + 1],
                };
                (format!("{} {sign} {}", a.at(left), b.at(right)), format!("({name} {} {})", a.shown, b.shown))
            }
        };
        Self { text, shown, level }
    }

    /// Its text where only this level or a tighter one may stand.
    fn at(&self, level: usize) -> String {
        if self.level >= level { self.text.clone() } else { format!("({})", self.text) }
    }
}

#[test]
fn random_expressions_parse_to_the_trees_that_they_were_printed_from() {
    let mut rng = Pcg64::seed_from_u64(1);
    for _ in 0..3000 {
        let sample = Sample::new(&mut rng, 3);
        assert_eq!(parsed(&sample.text), sample.shown, "{}", sample.text);
    }
}

#[test]
fn the_span_of_each_part_holds_just_that_part() {
    let mut rng = Pcg64::seed_from_u64(2);
    let aimed = ["AG (m.w[i + 1][3:0] = next(v) -> E [!a U case a : {1, 2}; TRUE : abs(-b); esac in 0..3])".to_owned()];
    for text in aimed.into_iter().chain((0..200).map(|_| Sample::new(&mut rng, 3).text)) {
        let (parse, root) = Parse::expression(&text);
        let mut pending = vec![root];
        while let Some(term) = pending.pop() {
            let part = parse.text(parse.tree.span(term));
            assert_eq!(part, part.trim());
            assert_eq!(parsed(part), parse.show(term), "{text}");
            let (_, operands) = parse.open(term);
            pending.extend(operands);
        }
    }
}

#[test]
fn a_goal_has_looser_operators_and_gives_way_to_the_models_own_names() {
    for (text, names, expected) in [
        ("a && b || c == 1", &[][..], "(Or (And a b) (Equal c 1))"),
        ("¬a ∧ b ≤ 2 → true", &[], "(Implies (And (Not a) (AtMost b 2)) true)"),
        ("not a = 1 AND b", &[], "(And (Not (Equal a 1)) b)"),
        ("hp-1 > 0", &["hp"], "(Greater (Subtract hp 1) 0)"),
        ("hp-max-1 > 0", &["hp", "hp-max"], "(Greater (Subtract hp-max 1) 0)"),
        ("and or b", &["and"], "(Or and b)"),
        ("E [A U count]", &["A", "count"], "(EUntil A count)"),
        ("EF running(A)", &[], "(EEventually (running A))"),
        ("A (a U b)", &[], "(AUntil a b)"),
        ("<<npc>> F a & b", &[], "(And (ForceEventually a) b)"),
        ("LTLSPEC G a; -- always", &[], "(G a)"),
    ] {
        assert_eq!(goal(text, names).as_deref(), Ok(expected), "{text}");
    }
    assert!(goal("hp--1 > 0", &["hp"]).unwrap_err().contains("put a space between two minus signs"));
    assert!(goal("a b", &[]).unwrap_err().contains("the end of the formula"));
}

#[test]
fn an_error_names_its_place_and_the_likely_fix() {
    for (body, message) in [
        ("ASSIGN x §= 1;", "did you mean `:=`?"),
        ("TRANS x §== 1", "write `=`"),
        ("VAR x : §bool;", "did you mean `boolean`?"),
        ("VAR x : §integer;", "give a range"),
        ("VAR §count : boolean;", "`count` is a reserved word"),
        ("VAR x : array 0..1 of §cell;", "an array cannot hold modules"),
        ("ASSIGN §nxt(x) := 1;", "did you mean `next`?"),
        ("INIT §init(x) = 1", "only on the left of an assignment"),
        ("VAR x : boolean;\n§ASIGN x := 1;", "did you mean `ASSIGN`?"),
        ("§#include <x>", "no preprocessor is run"),
        ("TRANS 체력 = §\u{a0}1", "U+00A0"),
        ("§PSLSPEC always x", "is not supported"),
        ("SPEC §A a U b", "a `[` must follow it"),
        ("SPEC AG (a &§ -- and then?\n", "found the end of the text"),
        ("INIT a §/-- and so on", "this comment never ends"),
    ] {
        assert_errors(&format!("MODULE main\n{body}"), &[message]);
    }
}

#[test]
fn parsing_goes_on_with_the_next_declaration() {
    let parse = assert_errors(
        "MODULE main
         VAR a : {red, §; b : boolean;
             c : §boolean
             d : 0..3;
         DEFINE e := a + §* lost; f := 1;
         TRANS (a §]
         ASSIGN next(b) := TRUE;",
        &["a name or a value", "a `;` is missing", "a name or a value", "`)`"],
    );
    assert_eq!(parse.targets(), "a b c d e f b");
    let skipped = Vec::from_iter(parse.skipped.iter().map(|&name| parse.tree.names.text(name)));
    assert!(skipped.contains(&"red") && skipped.contains(&"lost"), "{skipped:?}");
}

#[test]
fn a_broken_branch_costs_only_itself() {
    let parse = assert_errors(
        "MODULE main DEFINE x := case a §1 case b : 2; esac; c : 3; d : §; esac; y := 1;",
        &["an operator or `:`", "a name or a value"],
    );
    let Item::Define { body, .. } = parse.modules[0].items[0] else { panic!("x is defined") };
    assert_eq!(parse.show(body), "(Case ? ? c 3 ? ?)");
    assert_eq!(parse.targets(), "x y");
}

#[test]
fn a_missing_esac_is_one_error() {
    let text = "MODULE main ASSIGN next(a) := case b : 1;\nnext(c) §:= 2;\nnext(d) := 3;";
    assert_eq!(assert_errors(text, &["is an `esac;` missing above?"]).targets(), "d");
}

#[test]
fn the_modules_after_a_broken_header_are_read() {
    let parse = assert_errors("MODULE cell(a, §) VAR x : boolean; MODULE main VAR y : cell(1, 2);", &["a name"]);
    assert_eq!(Vec::from_iter(parse.modules.iter().map(|module| parse.tree.names.text(module.name))), ["", "main"]);
    assert!(parse.skipped.contains(&parse.tree.names.find("cell").unwrap()));
}

#[test]
fn deep_nesting_is_read_up_to_a_limit_and_then_refused() {
    let nested = |depth: usize| Parse::file(&format!("MODULE main INIT {}a{}", "(".repeat(depth), ")".repeat(depth)));
    assert!(nested(50_000).diagnostics.is_empty());
    let errors = nested(200_001).diagnostics;
    assert!(errors.len() == 1 && errors[0].message().contains("nested over"));
}

#[test]
fn any_run_of_tokens_is_parsed_to_its_end_and_each_error_has_a_place() {
    let all = "MODULE main VAR ASSIGN DEFINE SPEC COMPUTE MIN CONSTANTS a b 1 0ub1_1 ( ) [ ] { } , ; ; : := .. . ? ! & -> \
               = == - case case esac init next array of word process E U AG BU NAME IN count # \" é \n";
    let all = Vec::from_iter(all.split(' '));
    let mut rng = Pcg64::seed_from_u64(3);
    for _ in 0..3000 {
        let soup = Vec::from_iter((0..rng.random_range(1..25)).map(|_| *all.choose(&mut rng).unwrap())).join(" ");
        let parse = Parse::file(&format!("MODULE main ASSIGN {soup}\nMODULE last VAR z : boolean;"));
        assert!(parse.diagnostics.iter().all(|error| error.position().is_some()), "{soup}");
        let last = parse.modules.last().unwrap();
        assert_eq!((parse.tree.names.text(last.name), last.items.len()), ("last", 1), "{soup}");
    }
}
