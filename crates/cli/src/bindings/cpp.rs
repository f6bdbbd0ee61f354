//! Bindings for C++17, over `foreknow_typed.hpp`.

use foreknow_model::Diagnostic;
use foreknow_runtime::splitmix;

use super::Code;
use super::identifiers::{Case, Style};
use super::interface::{Interface, Type};

/// The keywords, the names that the generated code needs, and the macros of common platforms that look like names.
const RESERVED: &str = "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char16_t char32_t \
    char8_t class co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue \
    decltype default delete do double dynamic_cast else enum explicit export extern false float for friend goto if inline \
    int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public register \
    reinterpret_cast requires return short signed sizeof static static_assert static_cast struct switch template this \
    thread_local throw true try typedef typeid typename typeof union unsigned using virtual void volatile wchar_t while \
    xor xor_eq \
    Keys foreknow main std \
    EOF FALSE NULL TRUE cdecl errno far hyper interface linux near pascal small stderr stdin stdout unix";

const FIELD: Style<'_> = Style { case: Case::Snake, reserved: RESERVED };
const ENUMERATOR: Style<'_> = Style { case: Case::Pascal, reserved: RESERVED };

struct Writer<'a> {
    interface: &'a Interface,
    code: Code,
}

/// Without a `namespace`, the `stem` of the designer's file gives one.
pub(super) fn write(interface: &Interface, namespace: Option<&[&str]>, stem: &str) -> Result<Code, Diagnostic> {
    if let Some(part) = namespace.into_iter().flatten().find(|part| FIELD.reserves(part)) {
        return Err(Diagnostic::error("usage", format!("`{part}` cannot be part of a namespace in C++")));
    }
    // The plain name could be that of a function, as `clock` is.
    let namespace = namespace.map_or_else(|| FIELD.identifier(&format!("{stem}_bindings")), |parts| parts.join("::"));
    let mut writer = Writer { interface, code: Code::default() };
    for (name, names) in interface.enums() {
        writer.named_enum(name, names)?;
    }
    writer.bindings()?;
    writer.ports()?;

    // A linker keeps only one of two inline functions with the same name, and says nothing. So two headers that are given
    // the same namespace must still differ in their symbols.
    let body = writer.code.0;
    let hash = body.bytes().fold(0, |hash, byte| splitmix::mix(hash ^ u64::from(byte)));
    let mut code = Code::default();
    code.lines(0, "#pragma once\n\n#include \"foreknow_typed.hpp\"\n");
    code.lines(0, format!("namespace {namespace} {{\ninline namespace v{hash:016x} {{\n"));
    code.lines(0, format!("{body}}}\n}}  // namespace {namespace}"));
    Ok(code)
}

/// A string literal in ASCII, which reads the same whatever encoding the compiler assumes.
fn literal(text: &str) -> String {
    let mut literal = String::from('"');
    for byte in text.bytes() {
        match byte {
            // `??` can start a trigraph.
            b'"' | b'\\' | b'?' => literal.extend(['\\', byte.into()]),
            b' '..=b'~' => literal.push(byte.into()),
            // A hexadecimal escape would take in the digits after it.
            _ => literal.push_str(&format!("\\{byte:03o}")),
        }
    }
    literal + "\""
}

impl Writer<'_> {
    fn type_name(&self, value_type: Type) -> &str {
        match value_type {
            Type::Any => "::foreknow::Value",
            Type::Bool => "bool",
            Type::Int => "::std::int32_t",
            Type::Float => "double",
            Type::Vec3 => "::fk_vec3",
            Type::Entity => "::std::int64_t",
            Type::Text => "::std::string",
            Type::List(list) => &self.interface.list_types[list],
        }
    }

    fn named_enum(&mut self, name: &str, names: &[String]) -> Result<(), Diagnostic> {
        self.code.lines(0, format!("enum class {name} : ::std::uint32_t {{"));
        for enumerator in ENUMERATOR.identifiers(names.iter().map(String::as_str))? {
            self.code.lines(2, format!("{enumerator},"));
        }
        self.code.lines(0, format!("}};\n\ninline ::foreknow::Span<const char *> names_of({name}) {{"));
        // An array cannot be empty.
        if names.is_empty() {
            self.code.lines(0, "  return {};\n}\n");
            return Ok(());
        }
        self.code.lines(2, "static const char *const all[] = {");
        for name in names {
            self.code.lines(6, format!("{},", literal(name)));
        }
        self.code.lines(0, format!("  }};\n  return {{all, {}}};\n}}\n", names.len()));
        Ok(())
    }

    fn bindings(&mut self) -> Result<(), Diagnostic> {
        let interface = self.interface;
        let fields = FIELD.identifiers(interface.keys.iter().map(|key| &*key.name))?;
        self.code.lines(0, "struct Keys {");
        for (key, field) in interface.keys.iter().zip(&fields) {
            let held = self.type_name(key.value_type);
            let key_type = key.role.key_type(held);
            self.code.lines(2, format!("// {}\n::foreknow::{key_type} {field};", key.description));
        }
        self.code.lines(0, "};\n\nstruct Bindings {\n  Keys keys;");
        for table in &interface.tables {
            let field = table.kind.plural().to_lowercase();
            self.code.lines(2, format!("::foreknow::NameTable<{}> {field};", table.kind.singular()));
        }
        self.code.lines(0, "};\n");

        let agents = if interface.is_machine { "MachineAgents" } else { "Agents" };
        self.code.lines(0, "// Finds every name for these agents. Call it again after a reload.");
        self.code.lines(0, format!("inline ::foreknow::Result<Bindings> bind(const ::foreknow::{agents} &agents) {{"));
        self.code.lines(2, "::foreknow::Binder binder(agents);\nBindings bound;");
        for (key, field) in interface.keys.iter().zip(&fields) {
            self.code.lines(2, format!("binder.bind(bound.keys.{field}, {});", literal(&key.name)));
        }
        for table in &interface.tables {
            let field = table.kind.plural().to_lowercase();
            self.code.lines(2, format!("binder.bind(bound.{field}, FK_{});", table.kind.native_list().to_uppercase()));
        }
        self.code.lines(0, "  return binder.result(::std::move(bound));\n}\n");
        Ok(())
    }

    fn ports(&mut self) -> Result<(), Diagnostic> {
        let leaves = &self.interface.ports;
        let namespaces = FIELD.identifiers(leaves.keys().map(String::as_str))?;
        for (ports, namespace) in leaves.values().zip(namespaces) {
            self.code.lines(0, format!("namespace ports::{namespace} {{"));
            let constants = FIELD.identifiers(ports.keys().map(String::as_str))?;
            for ((name, &port_type), constant) in ports.iter().zip(constants) {
                let port = format!("::foreknow::Port<{}>", self.type_name(port_type));
                self.code.lines(0, format!("inline constexpr {port} {constant}{{{}}};", literal(name)));
            }
            self.code.lines(0, "}\n");
        }
        Ok(())
    }
}
