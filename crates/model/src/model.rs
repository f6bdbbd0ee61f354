//! A model in any format that Foreknow reads.

use std::any::Any;
use std::path::Path;
use std::sync::Arc;

use foreknow_ir::{Question, System};
use foreknow_source::{Place, Source};

use crate::behaviour::{Behaviour, Converted};
use crate::formats::findme::Kripke;
use crate::formats::smv::Smv;
use crate::formats::{Input, Reader};
use crate::tree::TreeFile;
use crate::tree::syntax::Document;
use crate::{Diagnostic, Error, LoadOptions, Spec, SpecKind};

#[derive(Debug)]
pub(crate) enum Body {
    Smv(Box<Smv>),
    FindMe(Box<Kripke>),
    Behaviour(Box<dyn Behaviour>),
    /// What an engine checks in place of another model, and where that is.
    Lowered(Box<System>, Place),
}

/// The levels of model: constraints, listed states, and code to run.
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "hidden")]
pub enum Structure<'a> {
    System(&'a System),
    Kripke(&'a Kripke),
    Behaviour(&'a dyn Behaviour),
}

/// A type-checked model of any kind, with its specs or rules.
#[derive(Debug)]
pub struct Model {
    source: Arc<Source>,
    body: Body,
    specs: Vec<Spec>,
    warnings: Vec<Diagnostic>,
}

fn has_no_names() -> Error {
    Diagnostic::error("internal", "a lowered model has no names of its own").into()
}

impl Model {
    /// Reads a file. Its format is known by its extension, or failing that by its content.
    ///
    /// # Errors
    /// Every error in the file, or why it cannot be read.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::read_with(path, &LoadOptions::new())
    }

    /// As [`Self::read`], with other rules or another roster than the file's own.
    ///
    /// # Errors
    /// Every error in the files, or why one cannot be read.
    pub fn read_with(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Self, Error> {
        Self::load(Input { path: path.as_ref(), options, text: None })
    }

    /// Reads `text` as if it were the file `name`.
    ///
    /// # Errors
    /// Every error in the text.
    pub fn parse(name: &str, text: impl Into<String>) -> Result<Self, Error> {
        Self::parse_with(name, text, &LoadOptions::new())
    }

    /// As [`Self::parse`], with other rules or another roster than the text's own.
    ///
    /// # Errors
    /// Every error in the text and the files that go with it.
    pub fn parse_with(name: &str, text: impl Into<String>, options: &LoadOptions) -> Result<Self, Error> {
        Self::load(Input { path: name.as_ref(), options, text: Some(Source::new(name, text.into())?) })
    }

    /// Compiles a tree that was not read from a file of its own. Its rules are looked for as if it had been.
    #[doc(hidden)]
    pub fn from_tree(document: Document, options: &LoadOptions) -> Result<Self, Error> {
        let source = document.place.source.clone();
        TreeFile::load(source.name.as_ref(), options, || Ok(document))
    }

    fn load(mut input: Input<'_>) -> Result<Self, Error> {
        let reader = match Reader::by_extension(input.path) {
            Some(reader) => reader,
            None => {
                let source = input.text()?;
                Reader::by_text(&input.text.insert(source).text)
            }
        };
        match reader {
            Reader::Tree(read) => TreeFile::load(input.path, input.options, || read(&input)),
            Reader::Model(read) => read(&input),
        }
    }

    pub(crate) fn new(source: Arc<Source>, mut body: Body, specs: Vec<Spec>, mut warnings: Vec<Diagnostic>) -> Self {
        if let Body::Behaviour(behaviour) = &mut body
            && let Some(rulebook) = behaviour.rulebook_mut()
        {
            rulebook.warnings.apply(&mut warnings);
        }
        Self { source, body, specs, warnings }
    }

    /// The file's own specs. Those of an SMV file are in NuSMV's order: CTL, `COMPUTE`, LTL, invariants.
    pub fn specs(&self) -> &[Spec] {
        &self.specs
    }

    /// Warnings about the file, and about the formulas read since. One that the file denies has the severity of an error.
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
            Body::Behaviour(behaviour) => behaviour.parse_spec(&Place::whole(text)),
            Body::Lowered(..) => Err(has_no_names()),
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
    /// condition such as `hp = 3 & mode = flee`, and the variables that it does not name start as before. A machine
    /// or a tree starts from every state that it can reach and that meets the condition. For an action file it gives
    /// values to facts and variables, as in `armed & !hurt & ammo = 3`.
    ///
    /// # Errors
    /// If the condition has an error, or does not pick one FindMe state.
    pub fn start_from(&mut self, origin: &str, state: &str) -> Result<(), Error> {
        let text = Source::new(origin, state.to_owned())?;
        match &mut self.body {
            Body::Behaviour(behaviour) => behaviour.start_from(&Place::whole(text)),
            Body::Lowered(..) => Err(has_no_names()),
            Body::FindMe(kripke) => kripke.start_from(text),
            Body::Smv(smv) => smv.start_from(text).map(|warnings| self.warnings.extend(warnings)),
        }
    }

    /// A machine, a tree or an action file as the file that `foreknow bake` writes and the runtime loads.
    ///
    /// # Errors
    /// If it is another kind of model, or cannot be run.
    pub fn bake(&self) -> Result<Vec<u8>, Error> {
        let refusal = || Diagnostic::error("usage", "only a machine or a tree can be run").at(self.place());
        self.behaviour().ok_or_else(refusal)?.bake()
    }

    #[doc(hidden)]
    pub fn structure(&self) -> Structure<'_> {
        match &self.body {
            Body::Smv(smv) => Structure::System(&smv.system),
            Body::Lowered(system, _) => Structure::System(system),
            Body::FindMe(kripke) => Structure::Kripke(kripke),
            Body::Behaviour(behaviour) => Structure::Behaviour(&**behaviour),
        }
    }

    /// The machine or tree, if it is one.
    #[doc(hidden)]
    pub fn behaviour(&self) -> Option<&dyn Behaviour> {
        if let Body::Behaviour(behaviour) = &self.body { Some(&**behaviour) } else { None }
    }

    pub(crate) fn into_behaviour(self) -> Option<Box<dyn Any>> {
        if let Body::Behaviour(behaviour) = self.body { Some(behaviour) } else { None }
    }

    /// Where to point when speaking of the whole model.
    #[doc(hidden)]
    pub fn place(&self) -> Place {
        match &self.body {
            Body::Smv(smv) => smv.main(),
            Body::Behaviour(behaviour) => behaviour.place(),
            Body::Lowered(_, place) => place.clone(),
            Body::FindMe(kripke) => kripke.places[kripke.initial as usize].clone(),
        }
    }

    #[doc(hidden)]
    pub fn owns(&self, spec: &Spec) -> bool {
        Arc::ptr_eq(&self.source, &spec.model)
    }

    /// The FindMe model that `kripke` is, with the CTL specs of this one, whose states it lists.
    ///
    /// `predicate` names the boolean property that an atom is.
    #[doc(hidden)]
    pub fn listed_as(&self, mut kripke: Kripke, predicate: &dyn Fn(foreknow_runtime::Atom) -> String) -> Self {
        // A source of its own keeps the specs of the two models apart.
        let source = Source::new(&self.source.name, String::new()).unwrap_or_else(|_| self.source.clone());
        kripke.places = vec![self.place(); kripke.ids.len()];
        let specs = kripke.store(&self.specs, predicate, &source, &self.place());
        Self { source, body: Body::FindMe(Box::new(kripke)), specs, warnings: Vec::new() }
    }

    /// `system` as a model that any engine takes, and that messages take for this one.
    #[doc(hidden)]
    pub fn lowered_as(&self, system: System) -> Self {
        Self::new(self.source.clone(), Body::Lowered(Box::new(system), self.place()), Vec::new(), Vec::new())
    }

    /// A spec that an engine asks for its own ends.
    #[doc(hidden)]
    pub fn spec_of(&self, question: Question) -> Spec {
        let model = self.source.clone();
        Spec {
            kind: SpecKind::Ctl,
            name: None,
            text: String::new(),
            place: self.place(),
            question,
            model,
            wording: None,
        }
    }

    /// The text that the model was read from.
    #[doc(hidden)]
    pub fn text(&self) -> &str {
        &self.source.text
    }

    /// The file as SMV, with a warning for each thing that SMV cannot hold.
    #[doc(hidden)]
    pub fn to_smv(&self) -> Result<(String, Vec<Diagnostic>), Error> {
        Ok(match &self.body {
            Body::Behaviour(behaviour) => match behaviour.convert("smv", &self.specs)? {
                (Converted::Text(text), warnings) => (text, warnings),
                _ => return Err(Diagnostic::error("unsupported", "this cannot be written as SMV").into()),
            },
            Body::Lowered(..) => return Err(has_no_names()),
            Body::FindMe(kripke) => kripke.to_smv(&self.specs)?,
            Body::Smv(smv) => match smv.modern_text() {
                text if text == self.source.text || Self::parse("modern.smv", text.as_str()).is_ok() => {
                    (text, Vec::new())
                }
                _ => {
                    let warning =
                        Diagnostic::warning("not-converted", "the old dialect could not be rewritten, and is kept");
                    (self.source.text.clone(), vec![warning.at(self.place())])
                }
            },
        })
    }
}
