//! Types, names, modules and faults, from the text of a model to its system or its errors.

mod values;

use std::collections::BTreeSet;

use foreknow_ir::{Evaluator, Question};

use super::instances::DefinitionState;
use super::meaning::Shape;
use super::*;
use crate::syntax::tests::marked;

/// `text` follows `MODULE main`.
fn try_read(text: &str) -> Result<(Smv, Vec<Spec>, Vec<Diagnostic>), Error> {
    Smv::read(&Source::new("m.smv", format!("MODULE main {text}")).unwrap())
}

#[track_caller]
fn read(text: &str) -> Smv {
    let (smv, ..) = try_read(text).unwrap_or_else(|error| panic!("{text}\n{error}"));
    smv
}

/// Reads a model in which `§` marks where each error must be, and returns them as they are shown.
#[track_caller]
fn errors(text: &str, codes: &[&str]) -> String {
    let (_, places) = marked(&format!("MODULE main {text}"));
    let Err(error) = try_read(&text.replace('§', "")) else { panic!("{text} is accepted") };
    let found = Vec::from_iter(error.diagnostics().iter().map(|error| (error.code(), error.position().unwrap())));
    assert_eq!(found, Vec::from_iter(codes.iter().copied().zip(places)), "{error}");
    error.to_string()
}

impl Smv {
    /// What a name of `main` stands for.
    fn member_of_main(&self, name: &str) -> Meaning {
        let index = self.instances[0].members[&self.tree.names.find(name).unwrap()];
        let DefinitionState::Done(meaning) = self.definitions[index].state else { panic!("{name} was not read") };
        meaning
    }

    fn variable_names(&self) -> String {
        Vec::from_iter(self.system.exprs.variables().map(|(_, variable)| &*variable.name)).join(" ")
    }

    /// The next states of a state, over all inputs, by brute force. Each is its values, with spaces between.
    fn successors(&self, state: &[i64]) -> Vec<String> {
        let exprs = &self.system.exprs;
        let state_variables = Vec::from_iter(exprs.variables().filter(|(_, variable)| !variable.input));
        let mut start = vec![0; exprs.slot_count()];
        for ((id, _), &value) in state_variables.iter().zip(state) {
            start[id.now().index()] = value;
        }
        let mut steps = vec![start];
        for (id, variable) in exprs.variables() {
            let slot = if variable.input { id.now() } else { id.next() }.index();
            let with = |slots: &Vec<i64>, value| [&slots[..slot], &[value], &slots[slot + 1..]].concat();
            steps =
                steps.iter().flat_map(|slots| variable.domain.iter().map(move |value| with(slots, value))).collect();
        }
        let mut evaluator = Evaluator::new(exprs);
        let mut found = BTreeSet::new();
        for slots in steps.iter().filter(|slots| evaluator.all_hold(self.system.transitions.iter().copied(), slots)) {
            let values = state_variables.iter().map(|(id, _)| slots[id.next().index()].to_string());
            found.insert(Vec::from_iter(values).join(" "));
        }
        Vec::from_iter(found)
    }
}

const DECLARED: &str = "VAR b : boolean; n : 0..3; e : {red, green}; m : {2, blue}; w : unsigned word[4]; \
                        s : signed word[4]; r : array 0..2 of 0..3; IVAR i : boolean;\n";

#[test]
fn each_operator_gives_the_type_that_nusmv_does() {
    for (expression, expected) in [
        ("n + 1", "an integer"),
        ("n < 2 xor b", "a boolean"),
        ("m = 2 | m = blue", "a boolean"),
        ("b ? red : 3", "an integer or a symbol"),
        ("case b : e; TRUE : {red, green}; esac", "a set"),
        ("b ? r : [1, 2, 3]", "an array"),
        ("w & !w", "an unsigned word[4]"),
        ("s :: w", "an unsigned word[8]"),
        ("s[2:1]", "an unsigned word[2]"),
        ("extend(s, 3) >> n", "a signed word[7]"),
        ("signed(word1(b))", "a signed word[1]"),
        ("count(b, i) + sizeof(w) + toint(s)", "an integer"),
    ] {
        let smv = read(&format!("{DECLARED} DEFINE d := {expression};"));
        assert_eq!(smv.member_of_main("d").describe(), expected, "{expression}");
    }
}

#[test]
fn an_ill_typed_expression_is_refused_at_the_operand_to_blame() {
    for (expression, code, words) in [
        ("n + §b", "type-mismatch", "`toint(..)` makes it an integer"),
        ("b & §n", "type-mismatch", "compare it with something"),
        ("§n = red", "type-mismatch", "cannot be compared"),
        ("§e + 1", "type-mismatch", "an integer or a word is needed"),
        ("w + §s", "type-mismatch", "an unsigned word[4] is needed"),
        ("w + §1", "type-mismatch", "an unsigned word[4] is needed"),
        ("n = §{1, 2}", "type-mismatch", "`in` tests"),
        ("{§w}", "type-mismatch", "a boolean, an integer or a symbol"),
        ("b ? n : §w", "type-mismatch", "the value before it is an integer"),
        ("§b ? r : [1, 2]", "type-mismatch", "arrays of the same bounds"),
        ("§n[0]", "type-mismatch", "an array is needed"),
        ("§n.x", "type-mismatch", "a module is needed"),
        ("w << §s", "type-mismatch", "an unsigned word"),
        ("§1.5", "type-mismatch", "no fractions"),
        ("§2147483648", "too-large", "32-bit"),
        ("r[§3]", "index-out-of-bounds", "0..2"),
        ("w[§4:0]", "index-out-of-bounds", "has bits 3:0"),
        ("w[§n:0]", "not-constant", "depends on a variable"),
        ("extend(w, §61)", "word-width", "not 65"),
        ("uwconst(§16, 4)", "out-of-range", "does not fit"),
        ("§abs(n, n)", "arguments", "one argument"),
        ("§next(next(n))", "misplaced-next", "`next(..)`"),
        ("§next(i)", "misplaced-input", "the input `i`"),
        ("§AG b", "misplaced-temporal", "only be in a spec"),
        ("e = §gren", "undeclared-name", "did you mean `green`?"),
        ("§b->n", "undeclared-name", "put a space before it"),
        ("§n-1", "undeclared-name", "write `n - 1`"),
    ] {
        let shown = errors(&format!("{DECLARED} DEFINE d := {expression};"), &[code]);
        assert!(shown.contains(words), "{shown}");
    }
}

#[test]
fn a_bad_declaration_or_assignment_is_refused_where_it_stands() {
    for (text, code) in [
        ("VAR x : §3..1;", "empty-range"),
        ("VAR x : {up, §up};", "declared-twice"),
        ("VAR x : word[§0];", "word-width"),
        ("DEFINE §n := 1;", "declared-twice"),
        ("VAR §red : boolean;", "declared-twice"),
        ("VAR §x : array 0..2000 of array 0..2000 of boolean;", "too-large"),
        ("DEFINE x := y; y := !§x;", "circular"),
        ("ASSIGN next(n) := toint(next(b)); next(§b) := next(n) = 0;", "circular"),
        ("ASSIGN next(§i) := b;", "bad-assignment"),
        ("ASSIGN n := 1; init(§n) := 1;", "bad-assignment"),
        ("ASSIGN next(§r[n mod 3]) := 1;", "bad-assignment"),
        ("DEFINE x := n; ASSIGN next(§x) := 1;", "bad-assignment"),
        ("FROZENVAR x : boolean; ASSIGN next(§x) := b;", "bad-assignment"),
        ("ASSIGN next(n) := §b;", "type-mismatch"),
        ("ASSIGN init(b) := §i;", "misplaced-input"),
        ("INVAR §next(b)", "misplaced-next"),
        ("SPEC AG §i", "misplaced-input"),
    ] {
        errors(&format!("{DECLARED}{text}"), &[code]);
    }
}

#[test]
fn each_mistake_is_reported_once_and_the_rest_is_still_checked() {
    let shown = errors(
        "VAR n : 0..3; x : {lost, §; DEFINE d := §nn + 1; f := d * 2;
         ASSIGN next(n) := f + nn;
         INVARSPEC x = lost & §n",
        &["syntax", "undeclared-name", "type-mismatch"],
    );
    assert!(shown.contains("1 more use, on line 2"), "{shown}");
}

#[test]
fn a_fault_is_an_error_with_the_values_that_bring_it_about() {
    for (text, code, example) in [
        ("ASSIGN next(n) := §n + 1;", "out-of-range", "the value is 4 when n = 3"),
        ("INVARSPEC 6 / §(n - 2) > 0", "division-by-zero", "n = 2"),
        ("INVARSPEC r[§n] > 0", "index-out-of-bounds", "the index is 3"),
        ("INVARSPEC w << §n + 2 = w", "shift-out-of-range", "the shift is 5"),
        ("INVARSPEC case n < 2 : b; n > 2 : !b; §esac", "case-not-exhaustive", "n = 2"),
    ] {
        let shown = errors(&format!("{DECLARED}{text}"), &[code]);
        assert!(shown.contains(example), "{shown}");
    }
}

#[test]
fn a_guard_hides_the_faults_of_what_it_rules_out() {
    for text in [
        "ASSIGN next(n) := n < 3 ? n + 1 : 0;",
        "INVARSPEC n != 0 & 6 / n > 1",
        "INVARSPEC 6 / n > 1 | n = 0",
        "INVARSPEC n < 3 -> r[n] > 0",
        "INVARSPEC case e = red : b; e = green : !b; esac",
        "DEFINE unused := 1 / n;",
        "INIT n = 1 ASSIGN init(b) := 6 / n > 1;",
    ] {
        assert!(read(&format!("{DECLARED}{text}")).system.hazards.is_empty(), "{text}");
    }
}

#[test]
fn a_fault_that_is_too_hard_to_decide_is_left_to_the_engines() {
    let smv = read(
        "VAR x : unsigned word[40]; y : unsigned word[40]; INVARSPEC x / (x * x + y * y + y * x + x | 0ud40_1) = y",
    );
    assert_eq!(smv.system.hazards.len(), 1);
}

#[test]
fn instances_are_expanded_in_the_order_of_the_text() {
    let smv = read(
        "VAR first : boolean; left : pair; grid : array 1..2 of array -1..0 of boolean; ISA extra
         MODULE pair VAR a : cell; b : cell;
         MODULE cell VAR v : boolean;
         MODULE extra VAR last : boolean;",
    );
    assert_eq!(smv.variable_names(), "first left.a.v left.b.v grid[1][-1] grid[1][0] grid[2][-1] grid[2][0] last");
}

#[test]
fn an_argument_is_passed_by_reference_and_read_in_the_callers_scope() {
    let smv = read(
        "VAR x : 0..3; k : 0..3; c : adder(x, k + 1); ASSIGN next(k) := k;
         MODULE adder(total, step) DEFINE k := 100; ASSIGN next(total) := (total + step) mod 4;",
    );
    assert_eq!(smv.successors(&[1, 1]), ["3 1"]);
}

#[test]
fn a_bad_module_is_refused_where_it_is_used() {
    errors("VAR a : §cel; MODULE cell", &["undeclared-module"]);
    errors("VAR a : §cell(1, 2); MODULE cell(p)", &["arguments"]);
    errors("IVAR a : §cell; MODULE cell", &["misplaced-module"]);
    errors("VAR a : one; MODULE one VAR b : two; MODULE two VAR c : §one;", &["recursive-module"]);
    errors("MODULE cell MODULE §cell", &["declared-twice"]);
    let hidden = errors("VAR x : boolean; a : cell; MODULE cell INIT §x", &["undeclared-name"]);
    assert!(hidden.contains("only if it is passed as an argument"), "{hidden}");
    let twice =
        errors("VAR x : boolean; a : cell(x); b : cell(x); MODULE cell(p) ASSIGN next(§p) := !p;", &["bad-assignment"]);
    assert!(twice.contains("each instance of this module"), "{twice}");
}

#[test]
fn one_process_runs_in_a_step_and_what_the_others_assign_stays() {
    let smv = read(
        "VAR x : 0..3; y : 0..3; p : process up(x); q : process up(y);
         MODULE up(v) ASSIGN next(v) := (v + 1) mod 4;",
    );
    // `main` is a process too, and changes nothing.
    assert_eq!(smv.successors(&[0, 2]), ["0 2", "0 3", "1 2"]);
}

#[test]
fn an_assignment_allows_each_member_of_a_set_and_leaves_other_variables_free() {
    let smv = read(
        "VAR n : 0..5; free : boolean; FROZENVAR k : 0..2;
         ASSIGN next(n) := case n = 0 : {k, 4} union 5..5; n = 1 : 2; n >= 1 : 3; esac;",
    );
    assert_eq!(smv.successors(&[0, 0, 1]), ["1 0 1", "1 1 1", "4 0 1", "4 1 1", "5 0 1", "5 1 1"]);
    assert_eq!(smv.successors(&[1, 0, 2]), ["2 0 2", "2 1 2"]);
    assert!(smv.system.total);
    assert!(!read("VAR b : boolean; TRANS next(b) != b").system.total);
}

#[test]
fn an_array_is_assigned_element_by_element() {
    let smv = read("VAR r : array 0..1 of 0..2; ASSIGN next(r) := r[0] = 0 ? [r[1], r[0]] : r;");
    assert_eq!(smv.successors(&[0, 2]), ["2 0"]);
    assert_eq!(smv.successors(&[1, 2]), ["1 2"]);
}

#[test]
fn specs_are_listed_by_kind_and_then_in_the_order_of_the_text() {
    let text =
        "VAR b : boolean; IVAR i : boolean; INVARSPEC b | i | !i LTLSPEC G b VAR c : cell(b); COMPUTE MIN [b, !b]
                SPEC NAME own := EF -- at last
                  b
                MODULE cell(p) SPEC NAME held := AG p INVARSPEC p";
    let (_, specs, _) = try_read(text).unwrap();
    let texts = Vec::from_iter(specs.iter().map(Spec::text));
    assert_eq!(texts, ["AG p IN c", "EF b", "MIN [b, !b]", "G b", "b | i | !i", "p IN c"]);
    assert_eq!([specs[0].name(), specs[1].name()], [Some("c.held"), Some("own")]);
    let on_steps = |spec: &Spec| matches!(spec.question(), Question::Invariant { on_steps: true, .. });
    assert!(on_steps(&specs[4]) && !on_steps(&specs[5]), "an input counts even if it is folded away");
}

#[test]
fn the_old_dialect_is_read_with_one_warning_and_can_be_rewritten() {
    let old = "VAR b : boolean; n : 0..1; ASSIGN init(b) := 0; next(b) := case n = 1 : {0, 1}; 1 : b; esac; -- 1";
    let new = "VAR b : boolean; n : 0..1; ASSIGN init(b) := FALSE; next(b) := case n = 1 : {FALSE, TRUE}; TRUE : b; esac; -- 1";
    let (smv, _, warnings) = try_read(old).unwrap();
    assert_eq!(Vec::from_iter(warnings.iter().map(Diagnostic::code)), ["old-dialect"]);
    assert_eq!(smv.modern_text(), format!("MODULE main {new}"));
    assert_eq!(smv.successors(&[1, 0]), read(new).successors(&[1, 0]));
}
