//! The C# declarations in the repository are the ones that the source gives.

use std::path::Path;

use regex::Regex;

#[test]
fn the_csharp_declarations_are_up_to_date() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
    let input = Path::new(env!("CARGO_TARGET_TMPDIR")).join("signatures.rs");
    let output = input.with_file_name("Native.cs");
    std::fs::write(&input, signatures(&folder.join("src"))).unwrap();
    csbindgen::Builder::new()
        .input_extern_file(&input)
        .csharp_file_header("// To make this file anew: FOREKNOW_BLESS=1 cargo test -p foreknow-c csharp")
        .csharp_namespace("Foreknow")
        .csharp_class_name("Native")
        .csharp_dll_name("foreknow")
        .csharp_dll_name_if("UNITY_IOS && !UNITY_EDITOR", "__Internal")
        .csharp_use_nint_types(false)
        .csharp_type_rename(|name| csharp_type(&name))
        .generate_csharp_file(&output)
        .unwrap();
    let text = std::fs::read_to_string(output).unwrap();
    let path = folder.join("../csharp/Runtime/Native.cs");
    if std::env::var_os("FOREKNOW_BLESS").is_some() {
        std::fs::write(&path, &text).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == text, "make Native.cs anew, as its first line says");
}

/// The exported functions, without the generic pointer types, which `csbindgen` cannot read.
fn signatures(source: &Path) -> String {
    let mut files = Vec::from_iter(source.read_dir().unwrap().map(|entry| entry.unwrap().path()));
    files.retain(|file| !file.ends_with("old_names.rs"));
    files.sort();
    let signature = Regex::new(r#"pub extern "C" fn [^{]*"#).unwrap();
    let mut text = String::new();
    for file in files {
        for found in signature.find_iter(&std::fs::read_to_string(file).unwrap()) {
            text += &format!("#[no_mangle] {} {{}}\n", found.as_str());
        }
    }
    for (pattern, replacement) in [
        // C# counts in `int`, so FK_ANY is -1 there.
        (r"\bu32\b", "i32"),
        (r"\b(?:In|InOut|Buffer)<(\w+)>", "*mut $1"),
        (r"\bOut<(\w+)>", "Out_$1"),
        // A safe handle cannot be passed while it is being released.
        (r"fk_free\(handle: fk_handle", "fk_free(handle: isize"),
    ] {
        text = Regex::new(pattern).unwrap().replace_all(&text, replacement).into_owned();
    }
    text
}

/// The library has its own structs and enums, with C#'s names and comments.
fn csharp_type(name: &str) -> String {
    if let Some(inner) = name.strip_prefix("Out_") {
        return format!("out {}", csharp_type(inner));
    }
    let known = match name {
        "i32" | "fk_kind" => "int",
        "u64" => "ulong",
        "usize" => "UIntPtr",
        "Text" => "[MarshalAs(UnmanagedType.LPUTF8Str)] string",
        "fk_handle" => "NativeHandle",
        "fk_status" => "ErrorCode",
        "fk_alarm" => "Alarm",
        "fk_choice" => "Choice",
        "fk_decision" => "Decision",
        "fk_progress" => "Progress",
        "fk_report" => "Report",
        "fk_term" => "Term",
        "fk_transition" => "Transition",
        "fk_trial" => "Trial",
        "fk_commands" => "RawCommands",
        "fk_parameter_system" => "RawParameterSystem",
        "fk_path" => "RawPath",
        "fk_property" => "RawProperty",
        "fk_system" => "RawSystem",
        "fk_load_report" => "RawLoadReport",
        "fk_node_profile" => "NodeProfile",
        "fk_rename" => "RawRename",
        "fk_vec3" => "System.Numerics.Vector3",
        "fk_steps" => "RawSteps",
        "fk_value" => "RawValue",
        _ => panic!("`{name}` has no C# type yet"),
    };
    known.to_owned()
}
