//! A model in any format that Foreknow reads.

use std::path::Path;
use std::sync::Arc;

use crate::findme::{self, Kripke};
use crate::ir::{Place, Structure};
use crate::smv::Smv;
use crate::source::Source;
use crate::{Diagnostic, Error, Spec};

#[derive(Debug)]
enum Body {
    Smv(Box<Smv>),
    FindMe(Box<Kripke>),
}

/// A type-checked SMV or FindMe model, with its specs.
#[derive(Debug)]
pub struct Model {
    source: Arc<Source>,
    body: Body,
    specs: Vec<Spec>,
    warnings: Vec<Diagnostic>,
}

impl Model {
    /// Reads a file. Its format is known by its extension, or failing that by its content.
    ///
    /// # Errors
    /// Every error in the file, or why it cannot be read.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::from_source(Source::read(path.as_ref())?)
    }

    /// Reads `text` as if it were the file `name`.
    ///
    /// # Errors
    /// Every error in the text.
    pub fn parse(name: &str, text: impl Into<String>) -> Result<Self, Error> {
        Self::from_source(Source::new(name, text.into())?)
    }

    fn from_source(source: Arc<Source>) -> Result<Self, Error> {
        let extension = Path::new(&source.name).extension().unwrap_or_default();
        let json = extension.eq_ignore_ascii_case("json")
            || (!extension.eq_ignore_ascii_case("smv") && source.text.trim_start().starts_with('{'));
        let (body, specs, warnings) = if json {
            findme::read(&source).map(|(kripke, specs, warnings)| (Body::FindMe(Box::new(kripke)), specs, warnings))?
        } else {
            Smv::read(&source).map(|(smv, specs, warnings)| (Body::Smv(Box::new(smv)), specs, warnings))?
        };
        Ok(Self { source, body, specs, warnings })
    }

    /// The file's own specs. Those of an SMV file are in NuSMV's order: CTL, `COMPUTE`, LTL, invariants.
    pub fn specs(&self) -> &[Spec] {
        &self.specs
    }

    /// Warnings about the file, and about the formulas read since.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// Reads a CTL formula over this model's names. Its errors will name `origin` as their file.
    ///
    /// The syntax is SMV's, with `&&`, `||`, `==`, `and`, `or`, `not`, `true` and `false` too. The formula
    /// may start with `LTLSPEC` or, for an SMV model, with `INVARSPEC`.
    ///
    /// # Errors
    /// If the formula does not parse, names something that the model lacks, or is ill-typed.
    pub fn parse_spec(&mut self, origin: &str, formula: &str) -> Result<Spec, Error> {
        let text = Source::new(origin, formula.to_owned())?;
        match &mut self.body {
            Body::FindMe(kripke) => kripke.parse_spec(text, self.source.clone()),
            Body::Smv(smv) => {
                let (spec, warnings) = smv.parse_spec(text)?;
                self.warnings.extend(warnings);
                Ok(spec)
            }
        }
    }

    /// Changes where the model starts. Its errors will name `origin` as their file.
    ///
    /// For a FindMe model `state` is an id, or a condition that one state meets. For an SMV model it is a
    /// condition such as `hp = 3 & mode = flee`, and the variables that it does not name start as before.
    ///
    /// # Errors
    /// If the condition has an error, or does not pick one FindMe state.
    pub fn start_from(&mut self, origin: &str, state: &str) -> Result<(), Error> {
        let text = Source::new(origin, state.to_owned())?;
        match &mut self.body {
            Body::FindMe(kripke) => kripke.start_from(text),
            Body::Smv(smv) => smv.start_from(text).map(|warnings| self.warnings.extend(warnings)),
        }
    }

    #[doc(hidden)]
    pub fn structure(&self) -> Structure<'_> {
        match &self.body {
            Body::Smv(smv) => Structure::System(&smv.system),
            Body::FindMe(kripke) => Structure::Kripke(kripke),
        }
    }

    /// Where to point when speaking of the whole model.
    #[doc(hidden)]
    pub fn place(&self) -> Place {
        match &self.body {
            Body::Smv(smv) => smv.main(),
            Body::FindMe(kripke) => kripke.places[kripke.initial as usize].clone(),
        }
    }

    #[doc(hidden)]
    pub fn owns(&self, spec: &Spec) -> bool {
        Arc::ptr_eq(&self.source, &spec.model)
    }

    /// The text that the model was read from.
    #[doc(hidden)]
    pub fn text(&self) -> &str {
        &self.source.text
    }

    /// The file as SMV, with a warning for each thing that SMV cannot hold.
    #[doc(hidden)]
    pub fn to_smv(&self) -> (String, Vec<Diagnostic>) {
        match &self.body {
            Body::FindMe(kripke) => kripke.to_smv(&self.specs),
            Body::Smv(smv) => match smv.modern_text() {
                text if text == self.source.text || Self::parse("mended.smv", text.as_str()).is_ok() => {
                    (text, Vec::new())
                }
                _ => {
                    let warning =
                        Diagnostic::warning("not-converted", "the old dialect could not be rewritten, and is kept");
                    (self.source.text.clone(), vec![warning.at(self.place())])
                }
            },
        }
    }
}
