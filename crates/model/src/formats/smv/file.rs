//! Recognises an SMV file, and loads it as a model.

use super::Smv;
use crate::formats::kind::{STATEMENT, after_comments};
use crate::formats::{FileKind, Input, Sniffer};
use crate::model::Body;
use crate::options::Setting;
use crate::syntax::starts_with_module;
use crate::{Error, Model};

pub(crate) const SNIFFER: Sniffer = Sniffer {
    claims: starts_with_module,
    kind_by_start: |head| if starts_with_module(head) { FileKind::Smv } else { FileKind::Other },
    needs_more: |head| {
        let rest = after_comments(head);
        rest.len() < STATEMENT || rest.starts_with("/--")
    },
};

pub(crate) fn read(input: &Input<'_>) -> Result<Model, Error> {
    let source = input.text()?;
    input.options.refuse(&source.name, "an SMV model", &Setting::ALL)?;
    let (smv, specs, warnings) = Smv::read(&source)?;
    Ok(Model::new(source, Body::Smv(Box::new(smv)), specs, warnings))
}
