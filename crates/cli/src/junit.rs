//! The verdicts of `check` as a JUnit report, for a game's own CI. A file is a suite, and a rule or a spec is a case.

use std::io::Read;
use std::path::Path;

use foreknow_check::{Outcome, Report};
use foreknow_draw::escape_xml;
use foreknow_model::folder::Survey;
use foreknow_model::{Diagnostic, Severity, Spec};
use foreknow_source::{printable, save};

use crate::console::{Failure, Status};

#[derive(Default)]
pub(crate) struct Junit {
    /// Each file's name and cases.
    suites: Vec<(String, Vec<Case>)>,
}

struct Case {
    name: String,
    fault: Option<Fault>,
    /// What its verdict assumes, a line for each.
    assumptions: Vec<String>,
}

struct Fault {
    /// `failure`, `error` or `skipped`.
    element: &'static str,
    message: String,
    detail: String,
}

impl Case {
    /// The elements inside its own.
    fn body(&self) -> String {
        let mut body = String::new();
        if let Some(Fault { element, message, detail }) = &self.fault {
            let detail = Vec::from_iter(detail.lines().map(escaped)).join("\n");
            body += &format!("      <{element} message=\"{}\">{detail}</{element}>\n", escaped(message));
        }
        if !self.assumptions.is_empty() {
            let lines = Vec::from_iter(self.assumptions.iter().map(|line| escaped(line))).join("\n");
            body += &format!("      <system-out>{lines}</system-out>\n");
        }
        body
    }
}

impl Junit {
    pub(crate) fn add_verdicts(&mut self, file: &Path, specs: &[Spec], report: &Report, is_unfinished: bool) {
        let cases = specs.iter().zip(report.outcomes()).map(|(spec, outcome)| Case {
            name: spec.name().or(spec.sentence()).unwrap_or(spec.text()).to_owned(),
            fault: fault(spec, outcome),
            assumptions: outcome.assumptions().iter().map(|each| format!("assumes: {}", each.message())).collect(),
        });
        let unfinished = is_unfinished.then(|| Case {
            name: "can be explored".into(),
            fault: Some(Fault { element: "error", message: "a limit was reached".into(), detail: String::new() }),
            assumptions: Vec::new(),
        });
        self.suites.push((file.to_string_lossy().into_owned(), cases.chain(unfinished).collect()));
    }

    /// A file that could not be checked is one case with an error, so that it cannot pass for want of cases.
    pub(crate) fn add_failure(&mut self, file: &Path, failure: &Failure) {
        let errors = Vec::from_iter(failure.0.iter().filter(|each| each.severity() == Severity::Error));
        let message = errors.first().map(|error| error.message()).unwrap_or_default();
        let detail = Vec::from_iter(errors.iter().map(ToString::to_string)).join("\n\n");
        let fault = Some(Fault { element: "error", message, detail });
        let case = Case { name: "can be checked".into(), fault, assumptions: Vec::new() };
        self.suites.push((file.to_string_lossy().into_owned(), vec![case]));
    }

    /// What a check of folders could not check, and what it skipped. Files that are plainly not models share one case.
    pub(crate) fn add_unchecked(&mut self, survey: &Survey) {
        for error in &survey.errors {
            self.add_failure(Path::new(error.file().unwrap_or_default()), &error.clone().into());
        }
        let skipped = |name: String, message: &str, detail: String| Case {
            name,
            assumptions: Vec::new(),
            fault: Some(Fault { element: "skipped", message: message.to_owned(), detail }),
        };
        let mut cases = Vec::new();
        let mut others = Vec::new();
        for each in &survey.skipped {
            let name = each.path.to_string_lossy().into_owned();
            if each.is_suspect {
                cases.push(skipped(name, each.reason, String::new()));
            } else {
                others.push(format!("{name}: {}", each.reason));
            }
        }
        if !others.is_empty() {
            cases.push(skipped("other files".into(), "they are not models", others.join("\n")));
        }
        if !cases.is_empty() {
            self.suites.push(("skipped".into(), cases));
        }
    }

    pub(crate) fn xml(&self) -> String {
        let all = counts(self.suites.iter().flat_map(|suite| &suite.1));
        let mut xml = format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"foreknow\" {all}>\n");
        for (file, cases) in &self.suites {
            let file = escaped(file);
            xml += &format!("  <testsuite name=\"{file}\" {}>\n", counts(cases.iter()));
            for case in cases {
                xml += &format!("    <testcase classname=\"{file}\" name=\"{}\"", escaped(&case.name));
                let body = case.body();
                xml += &if body.is_empty() { "/>\n".to_owned() } else { format!(">\n{body}    </testcase>\n") };
            }
            xml += "  </testsuite>\n";
        }
        xml + "</testsuites>\n"
    }
}

/// A report may take the place of an earlier one, but of nothing else, as trees are XML files too.
/// This is asked before the check, so that a refusal comes in place of the verdicts.
pub(crate) fn begin(path: &Path) -> Result<(), Failure> {
    let mut start = Vec::new();
    if path.is_file() {
        let _ = std::fs::File::open(path).and_then(|file| file.take(1024).read_to_end(&mut start));
    }
    if !start.is_empty() && !String::from_utf8_lossy(&start).contains("<testsuite") {
        let name = path.to_string_lossy();
        let error = Diagnostic::error("unwritable-file", format!("`{name}` exists, and is not a JUnit report"));
        return Err(error.in_file(&name).with_hint("give `--junit` another name".to_owned()).into());
    }
    // Until the check has ended, the report must not say that all is well.
    let mut unfinished = Junit::default();
    unfinished.add_failure(path, &Diagnostic::error("unfinished", "the check did not finish").into());
    Ok(save(path, unfinished.xml().as_bytes())?)
}

/// An unknown verdict is an error and not a skip, as most CI services would let a skip pass.
fn fault(spec: &Spec, outcome: &Outcome) -> Option<Fault> {
    let (element, cause) = match Status::from(outcome.status()) {
        Status::Done => return None,
        Status::Unknown if outcome.reason().is_some() => ("error", "unknown, as parts of the tree are abstracted"),
        Status::Unknown => ("error", "unknown, as a limit was reached"),
        _ if spec.expected() => ("failure", "broken"),
        _ => ("failure", "expected to be false, but it holds"),
    };
    let message = format!("{cause}: {}", spec.sentence().unwrap_or(spec.text()));
    let told = outcome.trace_text().or(outcome.reason());
    let detail = told.map(str::to_owned).or_else(|| outcome.trace().map(ToString::to_string));
    Some(Fault { element, message, detail: detail.unwrap_or_default() })
}

fn counts<'a>(cases: impl Iterator<Item = &'a Case> + Clone) -> String {
    let with = |element| cases.clone().flat_map(|case| &case.fault).filter(|fault| fault.element == element).count();
    let skipped = if with("skipped") > 0 { format!(r#" skipped="{}""#, with("skipped")) } else { String::new() };
    format!(r#"tests="{}" failures="{}" errors="{}"{skipped}"#, cases.clone().count(), with("failure"), with("error"))
}

/// XML has no way to hold control characters, or the two that are not characters.
fn escaped(line: &str) -> String {
    escape_xml(&printable(line).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}"))
}
