//! All the files that the preprocessor follows, each with its language and what it includes.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Outcome, Preprocessing, Stored, is_preprocessed, is_unread, record, stored};
use crate::error::Result;
use crate::extract::facts::Activity;
use crate::extract::preprocess::{
    self, Directive, File, Macro, Outline, Setting, Syntax, Unit, View, Views, is_for_other_system,
};
use crate::index::consulted::consult;
use crate::index::load::Loaded;
use crate::index::manifest::{self, Content, Entry, Part};
use crate::lang::modules::{Build, Command};
use crate::lang::{Family, Language};
use crate::source::{self, path};

/// The extensions of C++ that are for headers, besides those that start with `h`.
const HEADER_EXTENSIONS: [&str; 5] = ["cuh", "inl", "ipp", "tcc", "tpp"];
/// The value of `__cplusplus` for each year that `-std=` can name. GCC's default comes first.
const STANDARDS: [(&str, &str); 14] = [
    ("17", "201703L"),
    ("98", "199711L"),
    ("03", "199711L"),
    ("0x", "201103L"),
    ("11", "201103L"),
    ("1y", "201402L"),
    ("14", "201402L"),
    ("1z", "201703L"),
    ("2a", "202002L"),
    ("20", "202002L"),
    ("2b", "202302L"),
    ("23", "202302L"),
    ("2c", "202400L"),
    ("26", "202400L"),
];

/// A file that can be included.
struct Member<'a> {
    /// Among the entries.
    position: usize,
    entry: &'a Entry,
    /// What it is by its own name and text.
    own_content: Content,
    /// The same in the language in which it is read, which may be its includer's.
    content: Content,
    /// It is there if the file has been read for this update.
    text: Option<Cow<'a, str>>,
    outline: Outline,
    /// For each directive, the member that it includes.
    includes: Vec<Option<usize>>,
    /// Itself, unless it is a link to another member.
    original: usize,
}

impl Member<'_> {
    fn syntax(&self) -> Option<Syntax> {
        self.content.language().and_then(Syntax::of)
    }

    fn file(&self) -> File<'_> {
        let syntax = self.syntax().unwrap_or(Syntax::C);
        File { outline: &self.outline, syntax, includes: &self.includes }
    }

    fn family(&self) -> Option<Family> {
        self.content.language().map(|language| language.family)
    }

    fn sets_macros_for_headers(&self) -> bool {
        let last = self.includes.iter().rposition(Option::is_some).unwrap_or(0);
        self.outline.directives[..last].iter().any(|it| matches!(it, Directive::Define(_)))
    }

    fn is_header(&self) -> bool {
        let extension = path::extension(&self.entry.path).to_ascii_lowercase();
        self.content != self.own_content
            || extension.starts_with('h')
            || HEADER_EXTENSIONS.contains(&&*extension)
    }
}

pub struct Program<'a> {
    input: &'a Preprocessing<'a>,
    build: Build<'a>,
    /// In the order of their paths.
    members: Vec<Member<'a>>,
    /// The entries that could not be parsed, with what they are without facts.
    failed: Vec<(usize, Content)>,
}

impl<'a> Program<'a> {
    /// There is none if the store lacks an outline.
    #[tracing::instrument(level = "debug", name = "outlines", skip_all)]
    pub fn read(
        input: &'a Preprocessing,
        failed: &FxHashMap<usize, Content>,
    ) -> Result<Option<Self>> {
        let is_member = |&(position, entry): &(usize, &Entry)| {
            entry.content.has_view()
                || is_unread(entry.content)
                || input.texts.contains_key(&position)
        };
        let entries: Vec<_> = input.entries.iter().enumerate().filter(is_member).collect();
        let members =
            entries.into_par_iter().map(|(position, entry)| member(input, position, entry));
        let Some(mut members) = members.collect::<Result<Option<Vec<_>>>>()? else {
            return Ok(None);
        };
        let mut lost = Vec::new();
        members.retain(|member| {
            let content = failed.get(&member.position).copied();
            // One that was to be read in its includer's language stays unread.
            let content = content
                .map(|it| if is_unread(member.own_content) { member.own_content } else { it });
            lost.extend(content.map(|content| (member.position, content)));
            content.is_none()
        });

        let paths = members.iter().map(|member| member.entry.path.as_str()).collect();
        let manifests = input.entries.iter().map(|entry| entry.path.as_str());
        let manifests: Vec<&str> =
            manifests.filter(|it| Build::reads(path::file_name(it))).collect();
        let build = Build::new(paths, &manifests, &|path| consult(input.loader.root, path).1);
        let mut program = Self { input, build, members, failed: lost };
        program.link();
        program.adopt();
        Ok(Some(program))
    }

    pub fn has(&self, position: usize) -> bool {
        let found = self.members.binary_search_by_key(&position, |member| member.position);
        found.is_ok_and(|found| self.members[found].syntax().is_some())
    }

    fn link(&mut self) {
        for link in 0..self.members.len() {
            let members = &self.members;
            let find =
                |target: &str| members.binary_search_by(|it| (*it.entry.path).cmp(target)).ok();
            let original = members[link].entry.target.as_deref().and_then(find);
            let is_alike = |&original: &usize| members[original].content == members[link].content;
            self.members[link].original = original.filter(is_alike).unwrap_or(link);
        }
        let includes: Vec<_> = self.members.par_iter().map(|it| self.includes_of(it)).collect();
        for (member, includes) in self.members.iter_mut().zip(includes) {
            member.includes = includes;
        }
    }

    fn includes_of(&self, member: &Member) -> Vec<Option<usize>> {
        let included = |directive: &Directive| {
            let Directive::Include { path, is_system } = directive else { return None };
            let found = self.build.header(&member.entry.path, path, *is_system)?;
            Some(self.members[found].original)
        };
        member.outline.directives.iter().map(included).collect()
    }

    /// Gives an included file its includer's language if it has none, or if it is a `.h` with code that
    /// only Fortran includes.
    fn adopt(&mut self) {
        let mut is_reached = vec![false; self.members.len()];
        let rank = |member: &Member| (member.is_header(), member.family());
        let mut starts: Vec<usize> = (0..self.members.len()).collect();
        starts.retain(|&start| self.members[start].syntax().is_some());
        starts.sort_by_key(|&start| rank(&self.members[start]));
        for start in starts {
            let mut pending = Vec::from_iter((!is_reached[start]).then_some(start));
            is_reached[start] = true;
            while let Some(includer) = pending.pop() {
                let Some(language) = self.members[includer].content.language() else { continue };
                for included in self.members[includer].includes.clone().into_iter().flatten() {
                    if !std::mem::replace(&mut is_reached[included], true) {
                        self.read_as(included, language);
                        pending.push(included);
                    }
                }
            }
        }
        for link in 0..self.members.len() {
            if self.members[self.members[link].original].content != self.members[link].content {
                self.members[link].original = link;
            }
        }
    }

    fn read_as(&mut self, included: usize, language: &'static Language) {
        let member = &mut self.members[included];
        let is_fortran_header = language.family == Family::Fortran
            && member.family() == Some(Family::C)
            && member.is_header()
            && member.outline.has_code;
        if (is_fortran_header || is_unread(member.content))
            && let Ok((text, hash)) = source::read(&member.entry.real_path(self.input.loader.root))
            && let Some(syntax) = Syntax::of(language)
        {
            member.content = Content::source(hash, language);
            member.outline = Outline::of(&text, syntax);
            member.text = Some(text.into());
            self.members[included].includes = self.includes_of(&self.members[included]);
        }
    }

    /// The members at which the walk starts, each with whether it is passed over if another includes it.
    fn roots(&self) -> Vec<(usize, bool)> {
        let mut is_included = vec![false; self.members.len()];
        for (own, member) in self.members.iter().enumerate() {
            for &included in member.includes.iter().flatten().filter(|&&it| it != own) {
                is_included[included] = true;
            }
        }
        let members = self.members.iter().enumerate();
        let read = members.filter(|&(own, it)| it.syntax().is_some() && it.original == own);
        let is_spare = |own: usize, member: &Member| {
            self.command(member).is_none() && (member.is_header() || is_included[own])
        };
        let mut roots: Vec<_> = read.map(|(own, member)| (own, is_spare(own, member))).collect();
        // A header is parsed with the macros of the first unit that includes it, so usual units go first.
        roots.sort_by_cached_key(|&(root, is_spare)| {
            let member = &self.members[root];
            let is_test = path::is_test(&member.entry.path);
            let is_unusual =
                is_for_other_system(&member.entry.path) || member.sets_macros_for_headers();
            (is_spare, is_included[root], self.command(member).is_none(), is_unusual, is_test)
        });
        roots
    }

    fn command(&self, member: &Member) -> Option<&Command<'a>> {
        self.build.command(&member.entry.path)
    }

    /// Whether some file includes a header with settings that is generated, and so is not among ours.
    fn lacks_settings(&self) -> bool {
        self.members.iter().any(|member| {
            let mut forced = self.command(member).into_iter().flat_map(|it| &it.forced_includes);
            let mut includes = member.outline.directives.iter().zip(&member.includes);
            forced.any(|header| self.build.forced_header(&member.entry.path, header).is_none())
                || includes.any(|include| {
                    matches!(include, (Directive::Include { path, .. }, None) if path.contains("conf"))
                })
        })
    }

    fn predefined(&self, member: &Member, has_only_c: bool) -> Vec<Macro> {
        let command = self.command(member);
        let defines = command.into_iter().flat_map(|command| &command.defines);
        let mut macros: Vec<Macro> = defines.filter_map(|flag| Macro::of_flag(flag)).collect();
        let is_c_header = has_only_c && path::extension(&member.entry.path) == "h";
        if member.content.language().is_some_and(|it| it.name == "cpp") && !is_c_header {
            let written = command.and_then(|command| command.standard.as_deref()).unwrap_or("");
            let named = STANDARDS.iter().find(|(year, _)| written.ends_with(year));
            macros.push(Macro::object("__cplusplus", named.unwrap_or(&STANDARDS[0]).1));
        }
        macros
    }

    #[tracing::instrument(level = "debug", skip_all)]
    fn views(&self) -> Views {
        let files: Vec<File> = self.members.iter().map(Member::file).collect();
        let sources = self.members.iter().filter(|member| !member.is_header());
        let names: Vec<&str> = sources.filter_map(|it| Some(it.content.language()?.name)).collect();
        let has_only_c = names.contains(&"c") && !names.contains(&"cpp");
        let lacks_settings = self.lacks_settings();
        let by_build = |name: &str| self.build.may_define(name);
        let unit = |&(root, is_spare): &(usize, bool)| {
            let member = &self.members[root];
            let command = self.command(member);
            let forced = command.into_iter().flat_map(|command| &command.forced_includes);
            let forced = forced.filter_map(|it| self.build.forced_header(&member.entry.path, it));
            Unit {
                file: root,
                macros: self.predefined(member, has_only_c),
                forced_includes: forced.filter(|&it| self.members[it].syntax().is_some()).collect(),
                may_define: (command.is_none() || lacks_settings).then_some(&by_build as _),
                is_spare,
                activity: Activity::of(
                    command.is_some() || !is_for_other_system(&member.entry.path),
                    true,
                ),
            }
        };
        let units: Vec<Unit> = self.roots().iter().map(unit).collect();
        let mut views = preprocess::walk(&files, &units);

        let compiled = self.members.iter().filter(|member| self.command(member).is_some());
        let mut families: Vec<_> = compiled.map(Member::family).collect();
        families.sort_unstable();
        families.dedup();
        for unit in units.iter().filter(|unit| !unit.is_spare) {
            let member = &self.members[unit.file];
            views.views[unit.file].is_unbuilt =
                self.command(member).is_none() && families.contains(&member.family());
        }
        views
    }

    /// There is no result if a file is not what the index has of it.
    pub fn load(&self) -> Result<Option<Outcome>> {
        let Views { views, macros } = self.views();
        let mut due: Vec<(&Member, &View, Content)> = Vec::new();
        for member in &self.members {
            let view = &views[member.original];
            let content = member.content.with_view(view);
            due.extend((content != member.entry.content).then_some((member, view, content)));
        }
        // The largest go first, so that no core is left alone with one at the end.
        due.sort_by_key(|(member, ..)| Reverse(member.entry.stamp.size()));
        let done = AtomicUsize::new(0);
        let load = |&(member, view, content): &(&Member, &View, Content)| {
            let loaded = self.load_member(member, view, content)?;
            (self.input.progress)(1 + done.fetch_add(1, Ordering::Relaxed), due.len());
            Ok(loaded.map(|loaded| (member.position, loaded)))
        };
        let Some(mut loaded) =
            due.iter().par_bridge().map(load).collect::<Result<Option<Vec<_>>>>()?
        else {
            return Ok(None);
        };
        loaded.extend(
            self.failed
                .iter()
                .map(|&(position, content)| (position, Loaded::without_facts(content))),
        );
        let viewed = due.iter().filter(|(member, ..)| member.syntax().is_some());
        let mut records: Vec<_> =
            viewed.map(|(it, view, _)| record(&it.entry.path, &it.outline, view)).collect();
        records.push(manifest::record(Part::Macros, 0, &macros));
        Ok(Some(Outcome { loaded, records }))
    }

    fn load_member(
        &self,
        member: &Member,
        view: &View,
        content: Content,
    ) -> Result<Option<Loaded>> {
        let loader = self.input.loader;
        if !is_preprocessed(content) {
            return Ok(Some(Loaded::without_facts(content)));
        }
        let read = || {
            let (text, hash) = source::read(&member.entry.real_path(loader.root)).ok()?;
            (content.source_hash() == Some(hash)).then_some(Cow::from(text))
        };
        let text = member.text.as_deref().map(Cow::from).or_else(read);
        text.map(|text| loader.preprocessed(member.entry, content, &text, Setting::View(view)))
            .transpose()
    }
}

/// A file that was read in its includer's language is examined again, since that may have changed.
fn member<'a>(
    input: &'a Preprocessing,
    position: usize,
    entry: &'a Entry,
) -> Result<Option<Member<'a>>> {
    let mut content = entry.content.without_view();
    let mut text = input.texts.get(&position).map(Cow::from);
    if entry.content.has_view() && !input.loader.has_own_language(entry) {
        let examined = input.loader.examine(entry);
        content = examined.content;
        text = examined.into_text().map(Cow::from);
    }
    let outline = match (content.language().and_then(Syntax::of), &text) {
        (None, _) => Outline::default(),
        (Some(syntax), Some(text)) => Outline::of(text, syntax),
        (Some(_), None) => match stored(input.stored, &entry.path)? {
            Some(Stored { outline, .. }) => outline,
            None => return Ok(None),
        },
    };
    let includes = Vec::new();
    Ok(Some(Member {
        position,
        entry,
        own_content: content,
        content,
        text,
        outline,
        includes,
        original: 0,
    }))
}
