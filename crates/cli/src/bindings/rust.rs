//! Bindings for Rust, over `foreknow-runtime`.

use foreknow_model::Diagnostic;

use super::Code;
use super::identifiers::{Case, Style};
use super::interface::{Interface, Role, TableKind, Type};

const KEYWORDS: &str = "Self abstract as async await become box break const continue crate do dyn else enum extern \
    false final fn for gen if impl in let loop macro match mod move mut override priv pub ref return self static struct \
    super trait true try type typeof unsafe unsized use virtual where while yield";

const FIELD: Style<'_> = Style { case: Case::Snake, reserved: KEYWORDS };
const VARIANT: Style<'_> = Style { case: Case::Pascal, reserved: KEYWORDS };
const CONSTANT: Style<'_> = Style { case: Case::UpperSnake, reserved: KEYWORDS };

/// These go on each item, as a file that is taken in with `include!` cannot have attributes of its own.
const ATTRIBUTES: &str =
    "#[rustfmt::skip]\n#[allow(dead_code, missing_docs, nonstandard_style, unreachable_pub, clippy::all)]";

struct Writer<'a> {
    interface: &'a Interface,
    runtime: &'a str,
    code: Code,
}

pub(super) fn write(interface: &Interface, runtime: &str) -> Result<Code, Diagnostic> {
    let mut writer = Writer { interface, runtime, code: Code::default() };
    writer.bindings()?;
    for (name, names) in interface.enums() {
        writer.named_enum(name, names)?;
    }
    writer.ports()?;
    Ok(writer.code)
}

impl Writer<'_> {
    /// `outer` leads from where it is written to the top of the file.
    fn type_name(&self, value_type: Type, outer: &str) -> String {
        match value_type {
            Type::Any => format!("{}::tree::Value<'static>", self.runtime),
            Type::Bool => "bool".into(),
            Type::Int => "i32".into(),
            Type::Float => "f64".into(),
            Type::Vec3 => "[f32; 3]".into(),
            Type::Entity => "i64".into(),
            Type::Text => format!("{}::tree::Text<'static>", self.runtime),
            Type::List(list) => format!("{outer}{}", self.interface.list_types[list]),
        }
    }

    fn bindings(&mut self) -> Result<(), Diagnostic> {
        let Self { interface, runtime, .. } = *self;
        let has = |kind: TableKind| interface.tables.iter().any(|table| table.kind == kind);
        let fields = FIELD.identifiers(interface.keys.iter().map(|key| &*key.name))?;
        let (noun, source) =
            if interface.is_machine { ("machine", "machine::Machine") } else { ("tree", "tree::Tree") };

        self.code.lines(0, format!("/// Finds every name in a loaded {noun}. Call it again after a reload."));
        self.code.lines(0, format!("{ATTRIBUTES}\n#[allow(unused_variables)]"));
        let result = format!("::core::result::Result<Bindings, {runtime}::BindError>");
        self.code.lines(0, format!("pub fn bind({noun}: &{runtime}::{source}) -> {result} {{"));
        if has(TableKind::Command) {
            self.code.lines(4, "machine.require_commands::<CommandId>()?;");
        }
        if has(TableKind::Attribute) {
            self.code.lines(4, "machine.require_attributes::<AttributeId>()?;");
        }
        self.code.lines(4, "::core::result::Result::Ok(Bindings {\n    keys: Keys {");
        for (key, field) in interface.keys.iter().zip(&fields) {
            let method = match key.role {
                Role::Entry => "typed_key",
                Role::Fact => "typed_fact",
                Role::Variable => "typed_variable",
                Role::Event => "typed_event",
            };
            self.code.lines(12, format!("{field}: {noun}.{method}({:?})?,", key.name));
        }
        self.code.lines(8, "},");
        if has(TableKind::Leaf) {
            self.code.lines(8, format!("leaves: {runtime}::tree::LeafTable::new(tree)?,"));
        }
        self.code.lines(0, "    })\n}\n");

        self.code
            .lines(0, format!("{ATTRIBUTES}\n#[derive(Clone, Debug)]\npub struct Bindings {{\n    pub keys: Keys,"));
        if has(TableKind::Leaf) {
            self.code.lines(4, format!("pub leaves: {runtime}::tree::LeafTable<Leaf>,"));
        }
        self.code.lines(0, "}\n");

        self.code.lines(0, format!("{ATTRIBUTES}\n#[derive(Clone, Debug)]\npub struct Keys {{"));
        for (key, field) in interface.keys.iter().zip(&fields) {
            let held = self.type_name(key.value_type, "");
            let key_type = key.role.key_type(&held);
            self.code.lines(4, format!("/// {}\npub {field}: {runtime}::{noun}::{key_type},", key.description));
        }
        self.code.lines(0, "}");
        Ok(())
    }

    fn named_enum(&mut self, name: &str, names: &[String]) -> Result<(), Diagnostic> {
        let variants = VARIANT.identifiers(names.iter().map(String::as_str))?;
        self.code.lines(0, format!("\n{ATTRIBUTES}\n#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]"));
        self.code.lines(0, format!("pub enum {name} {{"));
        for variant in &variants {
            self.code.lines(4, format!("{variant},"));
        }
        self.code.lines(0, format!("}}\n\n#[rustfmt::skip]\nimpl {}::Named for {name} {{", self.runtime));
        self.code.lines(4, "const ALL: &'static [Self] = &[");
        for variant in &variants {
            self.code.lines(8, format!("Self::{variant},"));
        }
        self.code.lines(4, "];\nconst NAMES: &'static [&'static str] = &[");
        for name in names {
            self.code.lines(8, format!("{name:?},"));
        }
        let index = if names.is_empty() { "match self {}" } else { "self as usize" };
        self.code.lines(4, format!("];\n\nfn index(self) -> usize {{\n    {index}\n}}"));
        self.code.lines(0, "}");
        Ok(())
    }

    fn ports(&mut self) -> Result<(), Diagnostic> {
        let Self { interface, runtime, .. } = *self;
        if interface.ports.is_empty() {
            return Ok(());
        }
        self.code.lines(0, format!("\n{ATTRIBUTES}\npub mod ports {{"));
        let modules = FIELD.identifiers(interface.ports.keys().map(String::as_str))?;
        for (ports, module) in interface.ports.values().zip(modules) {
            self.code.lines(4, format!("pub mod {module} {{"));
            let constants = CONSTANT.identifiers(ports.keys().map(String::as_str))?;
            for ((name, &port_type), constant) in ports.iter().zip(constants) {
                let port = format!("{runtime}::tree::Port");
                let held = self.type_name(port_type, "super::super::");
                self.code.lines(8, format!("pub const {constant}: {port}<{held}> = {port}::new({name:?});"));
            }
            self.code.lines(4, "}");
        }
        self.code.lines(0, "}");
        Ok(())
    }
}
