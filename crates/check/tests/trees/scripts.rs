//! Random scripts on declared entries: their typed code against the interpreter, at the edges of each type.

use foreknow_runtime::tree::{Agents, Tree, Value};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use crate::generator::model;
use crate::peer;
use crate::running::Wild;

const RULES: &str = "format = 1
[variables]
a = 'bool'
b = 'bool'
m = { min = -3, max = 4 }
n = { min = 0, max = 2000000000 }
x = 'float'
y = { type = 'float', min = -1.0, max = 2.5 }
mood = ['calm', 'angry', '2']
p = 'vec3'
q = 'vec3'
e = 'entity'
f = 'entity'
s = { type = 'text', length = 9 }
t = { type = 'text', length = 9 }
";

fn pick(rng: &mut Pcg64, items: &[&str]) -> String {
    items.choose(rng).unwrap().to_string()
}

fn number(rng: &mut Pcg64, depth: u32) -> String {
    if depth == 0 || rng.random_bool(0.25) {
        return pick(
            rng,
            &["a", "b", "m", "n", "x", "y", "m", "x", "0", "1", "-3", "2.5", "-0.0", "1.00000001", "true"],
        );
    }
    let [left, right] = [(); 2].map(|()| number(rng, depth - 1));
    match rng.random_range(0..8) {
        0 => format!("({} ? {left} : {right})", condition(rng, depth - 1)),
        1 => condition(rng, depth - 1),
        2 => format!("(-({left}))"),
        _ => format!("({left} {} {right})", pick(rng, &["+", "-", "*", "/", "+", "-", "*", "&"])),
    }
}

fn condition(rng: &mut Pcg64, depth: u32) -> String {
    let below = depth.saturating_sub(1);
    match rng.random_range(0..if depth == 0 { 5 } else { 8 }) {
        0 => {
            let tests =
                ["mood == 'calm'", "'angry' != mood", "mood == 2", "mood == 'sad'", "!p", "!!e", "p == q", "e != f"];
            let more = ["s == t", "!s", "q == 'none'", "p == '1;2;3'", "e == 7", "t != 'abcdefghi'"];
            format!("({})", pick(rng, &[&tests[..], &more].concat()))
        }
        1..5 => format!(
            "({} {} {})",
            number(rng, below),
            pick(rng, &["<", "<=", ">", ">=", "==", "!="]),
            number(rng, below)
        ),
        5 => format!("(!{})", number(rng, below)),
        _ => format!("({} {} {})", number(rng, below), pick(rng, &["&&", "||"]), condition(rng, below)),
    }
}

fn statement(rng: &mut Pcg64) -> String {
    if rng.random_bool(0.25) {
        let choice = format!("mood := {} ? 'calm' : 'angry'", condition(rng, 1));
        return pick(
            rng,
            &[&choice, "mood = 'sad'", "p := q", "e = f", "s := t", "p := 'none'", "q := a ? p : '1;2;3'"],
        );
    }
    let depth = rng.random_range(0..7);
    format!("{} {} {}", pick(rng, &["a", "m", "n", "x", "y"]), pick(rng, &[":=", "=", "+=", "-="]), number(rng, depth))
}

fn shuffle(agents: &mut Agents, rng: &mut Pcg64) {
    let reals = [0.0, -0.0, 1.0, 2.5, -3.0, 1.00000001, 1.0000002, 2.5_f64.next_down(), f64::INFINITY, -1e308];
    let mut values = Vec::from_iter(reals.map(Value::Real));
    values.extend([0, 1, 2, 4, -3, 7, 2_000_000_000].map(Value::Int));
    values.extend([[1.0, 2.0, 3.0], [0.0; 3], [-0.0; 3], [1.0, 2.0, 4.0]].map(Value::Vec3));
    values.extend(["calm", "angry", "2", "abcdefghi", "abcdefghj", ""].map(Value::from));
    for key in Vec::from_iter(agents.tree().keys().map(|(key, _)| key)) {
        while agents.set(0, key, *values.choose(rng).unwrap()).is_err() {}
    }
}

#[test]
fn typed_code_does_what_the_interpreter_does() {
    for seed in peer::seeds(300) {
        let rng = &mut Pcg64::seed_from_u64(seed);
        let mut nodes = String::new();
        for _ in 0..6 {
            let [first, second] = [(); 2].map(|()| statement(rng).replace('&', "&amp;").replace('<', "&lt;"));
            let [test, other] = [(); 2].map(|()| condition(rng, 2).replace('&', "&amp;").replace('<', "&lt;"));
            nodes += &format!(
                r#"<ForceSuccess><Sequence><ScriptCondition code="{test}"/><Script code="{first}; {second}"/>
                <AlwaysSuccess _failureIf="{other}" _post="{second}"/></Sequence></ForceSuccess>"#
            );
        }
        let xml = format!(
            r#"<root BTCPP_format="4"><BehaviorTree ID="M"><Sequence>{nodes}</Sequence></BehaviorTree></root>"#
        );
        let tree = Tree::from_bytes(&model(&(xml.clone(), RULES.to_owned())).bake().unwrap()).unwrap();
        let mut agents = Agents::new(&tree, 1, 0);
        for _ in 0..40 {
            shuffle(&mut agents, rng);
            let [compiled, interpreted] = [false, true].map(|is_interpreted| {
                let mut agents = agents.clone();
                let mut leaves = Wild::new(0, is_interpreted);
                (agents.tick(0, &mut leaves), leaves.calls, agents.snapshot())
            });
            let values = Vec::from_iter(tree.keys().map(|(key, name)| format!("{name} = {}", agents.get(0, key))));
            assert_eq!(compiled, interpreted, "seed {seed}\n{xml}\n{values:?}");
        }
    }
}
