//! Which branches of a file's conditionals the parser is shown.
//!
//! It is shown all that it can read side by side, on or off. Of branches that each open the same
//! block, it gets the one that is on.

use std::hash::BuildHasher;
use std::ops::Range;

use rustc_hash::FxBuildHasher;

use super::balance::{self, Balance};
use super::directives::{Directive, Outline};
use super::lexer::{self, Lexed, Syntax, Token};
use super::view::Variant;
use crate::extract::facts::{Activity, Condition, Test};

/// A condition keeps this many tests, so that a long chain of `#elif` costs no more than its length.
const MAX_TESTS: usize = 32;

pub struct Branch {
    /// From its own directive to the one that ends it.
    pub directives: Range<usize>,
    pub parent: Option<usize>,
    /// The first branch of its group.
    group: usize,
    /// What holds in it, besides what holds in its parent.
    tests: Vec<Test>,
    /// It is `#if 0`, which no build takes.
    pub is_comment: bool,
    /// Its own code, without that of the branches in it.
    balance: Balance,
    /// Its tokens, with those of the branches in it.
    pub code: Range<usize>,
}

pub struct Branches<'a> {
    lexed: &'a Lexed<'a>,
    syntax: Syntax,
    /// In the order in which they start.
    pub all: Vec<Branch>,
    /// For each stretch of code between directives, the innermost branch around it.
    pub around: Vec<Option<usize>>,
    /// By branch, whether a variant takes it, or has shown it though it is off.
    pub is_covered: Vec<bool>,
}

impl<'a> Branches<'a> {
    pub fn new(lexed: &'a Lexed, outline: &Outline, syntax: Syntax, variants: &[Variant]) -> Self {
        let mut this =
            Self { lexed, syntax, all: Vec::new(), around: vec![None], is_covered: Vec::new() };
        for (position, directive) in outline.directives.iter().enumerate() {
            this.add(position, directive);
        }
        if outline.has_guard {
            this.all[0].tests.clear();
        }
        for stretch in 0..this.around.len() {
            if let Some(branch) = this.around[stretch].filter(|&it| !this.all[it].tests.is_empty())
            {
                this.all[branch].balance += Balance::of(lexed.stretch(stretch), syntax);
            }
        }
        this.is_covered = vec![false; this.all.len()];
        for variant in variants {
            let shown = this.shown(variant, false);
            let conditions = this.activities(variant);
            for ((covered, is_shown), activity) in
                this.is_covered.iter_mut().zip(shown).zip(conditions)
            {
                *covered |= is_shown && activity.is_taken();
            }
        }
        this
    }

    fn add(&mut self, position: usize, directive: &Directive) {
        let mut current = self.around[position];
        let here = self.lexed.lines[position].position;
        let ends = matches!(directive, Directive::ElseIf(_) | Directive::EndIf);
        let sibling = current.filter(|_| ends);
        if let Some(ended) = sibling.map(|sibling| &mut self.all[sibling]) {
            ended.directives.end = position;
            ended.code.end = here;
            current = ended.parent;
        }
        if let Directive::If(condition) | Directive::ElseIf(condition) = directive {
            let mut tests = sibling.map(|it| self.all[it].tests.clone()).unwrap_or_default();
            if let Some(last) = tests.last_mut() {
                last.value ^= 1;
            }
            if tests.len() == MAX_TESTS {
                tests.remove(0);
            }
            tests.extend((sibling.is_none() || condition != "1").then(|| test(condition)));
            self.all.push(Branch {
                directives: position..self.lexed.lines.len(),
                parent: current,
                group: sibling.map_or(self.all.len(), |sibling| self.all[sibling].group),
                tests,
                is_comment: condition == "0",
                balance: Balance::default(),
                code: here..self.lexed.code.len(),
            });
            current = Some(self.all.len() - 1);
        }
        self.around.push(current);
    }

    /// By branch, how active it is within its file.
    fn activities(&self, variant: &Variant) -> Vec<Activity> {
        let mut activities: Vec<Activity> = Vec::new();
        for (branch, &own) in self.all.iter().zip(&variant.branches) {
            activities.push(branch.parent.map_or(own, |parent| own.min(activities[parent])));
        }
        activities
    }

    /// By branch, what holds in it if `outer` holds in the whole file.
    pub fn conditions(&self, variant: &Variant, outer: &Condition) -> Vec<Condition> {
        let mut conditions: Vec<Condition> = Vec::new();
        for (branch, &own) in self.all.iter().zip(&variant.branches) {
            let around = branch.parent.map_or(outer, |parent| &conditions[parent]);
            let tests = around.tests.iter().chain(&branch.tests).take(2 * MAX_TESTS);
            let condition =
                Condition { activity: own.min(around.activity), tests: tests.copied().collect() };
            conditions.push(condition);
        }
        conditions
    }

    /// By branch, whether the parser is shown it. With `is_rereading`, a head that defines another
    /// name than its rival, and that has not been shown yet, takes the rival's place.
    pub fn shown(&self, variant: &Variant, is_rereading: bool) -> Vec<bool> {
        let is_taken = |branch: usize| variant.branches[branch].is_taken();
        let mut balances: Vec<Balance> = self.all.iter().map(|branch| branch.balance).collect();
        for (position, branch) in self.all.iter().enumerate().rev() {
            if let Some(parent) = branch.parent.filter(|_| is_taken(position)) {
                balances[parent] = balances[parent] + balances[position];
            }
        }
        let is_wanted = |branch: usize| {
            !self.all[branch].is_comment && (is_taken(branch) || !self.is_covered[branch])
        };
        let mut shown: Vec<bool> = (0..self.all.len()).map(is_wanted).collect();
        let mut partial: Vec<usize> = (0..self.all.len())
            .filter(|&it| shown[it] && !self.is_whole(it, balances[it]))
            .collect();
        partial.sort_by_key(|&branch| (self.all[branch].group, !is_taken(branch)));

        let mut lone = Vec::new();
        for rivals in partial.chunk_by(|&a, &b| self.all[a].group == self.all[b].group) {
            let other = self.other_head(rivals).filter(|_| is_rereading);
            for &rival in rivals {
                shown[rival] = rival == other.unwrap_or(rivals[0]);
            }
            lone.extend(Some(rivals[0]).filter(|&it| !is_taken(it) && !balances[it].is_even()));
        }
        // What one branch that is off opens, another must close.
        if !lone.iter().fold(Balance::default(), |sum, &branch| sum + balances[branch]).is_even() {
            for branch in lone {
                shown[branch] = false;
            }
        }
        for (position, branch) in self.all.iter().enumerate() {
            shown[position] &= branch.parent.is_none_or(|parent| shown[parent]);
        }
        shown
    }

    pub fn tokens(&self, branch: usize) -> &'a [Token<'a>] {
        &self.lexed.code[self.all[branch].code.clone()]
    }

    fn is_whole(&self, branch: usize, balance: Balance) -> bool {
        let Branch { group, tests, .. } = &self.all[branch];
        let before = self.lexed.code[..self.all[*group].code.start].last();
        tests.is_empty()
            || (balance.is_even() && balance::can_repeat(before, self.tokens(branch), self.syntax))
    }

    fn other_head(&self, rivals: &[usize]) -> Option<usize> {
        let name = |branch: usize| balance::defined_name(self.tokens(branch), self.syntax);
        let first = name(rivals[0])?;
        let is_other = |&rival: &usize| name(rival).is_some_and(|other| other != first);
        rivals.iter().copied().find(|rival| !self.is_covered[*rival] && is_other(rival))
    }
}

/// `#ifndef X` and `#if !defined(X)` are the same test, and the opposite of `#ifdef X`.
fn test(condition: &str) -> Test {
    let tokens = lexer::tokens(condition);
    let mut words: Vec<&str> = tokens.iter().map(|token| token.text).collect();
    let is_simple = !words.iter().any(|&word| matches!(word, "&&" | "||" | "==" | "!=" | "?"));
    words.retain(|&word| !is_simple || !matches!(word, "(" | ")"));
    let is_negated = is_simple && words.first() == Some(&"!");
    Test {
        subject: FxBuildHasher.hash_one(&words[usize::from(is_negated)..]),
        value: (!is_negated).into(),
    }
}
