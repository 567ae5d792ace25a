//! The methods and URLs that one run of a client's call asks for.

use super::declared::ClientCall;
use super::model::ANY_METHOD;
use super::places::{BaseSource, Source, Sources};
use super::url::{Base, Url};
use crate::resolve::partial::{Evaluator, Run, Text};

const METHODS: [&str; 7] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];

pub struct Asked {
    pub methods: Vec<Text>,
    pub urls: Vec<Text>,
    pub base: Base,
}

pub fn asked(evaluator: &mut Evaluator, run: &Run, call: &ClientCall) -> Asked {
    let mut methods = first_of(evaluator, run, &call.method, |it| method(it) != ANY_METHOD);
    for own in &mut methods {
        own.text = method(own).to_owned();
    }
    if methods.is_empty() {
        methods.push(Text::new(ANY_METHOD));
    }
    let mut urls = first_of(evaluator, run, &call.url, is_telling);
    if urls.is_empty() {
        urls.push(Text::unknown(""));
    }
    let sources = match &call.base {
        BaseSource::Absent => return Asked { methods, urls, base: Base::Root },
        BaseSource::Hidden => return Asked { methods, urls, base: Base::Settable },
        BaseSource::Among(sources) => sources,
    };
    let mut bases = first_of(evaluator, run, sources, is_telling);
    let option = sources.optional_keyword();
    if bases.is_empty() && option.is_some_and(|it| !evaluator.is_receiver_made_with(run, it)) {
        return Asked { methods, urls, base: Base::Root };
    }
    let is_known = !bases.is_empty() && bases.iter().all(is_telling);
    bases.retain(is_telling);
    let mut wholes = if is_known { Vec::new() } else { urls.clone() };
    for base in &bases {
        wholes.extend(urls.iter().map(|url| under(base, url)));
    }
    Asked { methods, urls: wholes, base: if is_known { Base::Root } else { Base::Settable } }
}

fn is_telling(url: &Text) -> bool {
    url.text.contains("//")
        || (method(url) == ANY_METHOD && !Url::parse(&url.text, Base::Root).is_unknown())
}

fn under(base: &Text, url: &Text) -> Text {
    let head = base.text.trim_end_matches('/');
    let tail = &url.text;
    let text = match tail {
        _ if tail.contains("://") => tail.clone(),
        _ if tail.starts_with('/') => format!("{head}{tail}"),
        // An unknown start may have a slash of its own.
        _ if tail.starts_with('{') && !base.text.ends_with('/') => format!("{head}{tail}"),
        _ => format!("{head}/{tail}"),
    };
    Text { text, is_doubtful: base.is_doubtful || url.is_doubtful }
}

/// What the first place holds that `is_known`, or else the first that holds anything.
fn first_of(
    evaluator: &mut Evaluator,
    run: &Run,
    Sources(sources): &Sources,
    is_known: impl Fn(&Text) -> bool,
) -> Vec<Text> {
    let mut fallback = Vec::new();
    for source in sources {
        let texts = match source {
            Source::Constant(text) => vec![Text::new(text)],
            Source::At(place) | Source::IfKnown(place) => {
                let texts = evaluator.texts_at(run, place);
                if texts.iter().any(&is_known) {
                    return texts;
                }
                texts
            }
        };
        if fallback.is_empty() && !matches!(source, Source::IfKnown(_)) {
            fallback = texts;
        }
    }
    fallback
}

/// A library's constant tells by its name, as `http.MethodGet` and `HttpMethod.Post` do.
fn method(text: &Text) -> &'static str {
    let constant = text.text.strip_prefix('{').and_then(|rest| rest.strip_suffix('}'));
    let constant = constant.filter(|name| name.starts_with(char::is_uppercase));
    let name = constant.map_or(&*text.text, |name| name.trim_start_matches("Method"));
    METHODS.into_iter().find(|method| method.eq_ignore_ascii_case(name)).unwrap_or(ANY_METHOD)
}
