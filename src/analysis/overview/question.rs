//! Tells a question about the whole project from one about something in it.

use std::sync::LazyLock;

use regex::Regex;

/// A question about the whole has one of these, and otherwise only `EMPTY_WORDS`.
const WHOLES: &str = "repo repos repository repositories codebase monorepo architecture overview";
/// These are names of things in many projects, so they count only after "this" or "the".
const COMMON_WHOLES: &str = "project code app application library program system service package";
const EMPTY_WORDS: &str = "a about all an and are at big brief briefly can components consist contain \
    could describe do does entire everything explain for general get give glance here high how i in \
    introduce introduction is it its key laid layout level main major me modules new of on organisation \
    organised organization organized out overall parts picture please purpose quick s show stack \
    structure structured summarise summarize summary tech tell the these this through to top tour \
    understand us walk what whats whole work works you base";

/// The same in Japanese and Chinese, which put no spaces between words.
static UNSPACED: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x) ^(?:
          (?:この)?(?:リポジトリ|プロジェクト|コードベース)(?:全体)?
          (?:(?:と?は|って)(?:何|なに|なん)?|の(?:概要|構成|構造|全体像|アーキテクチャ)[はを]?|について)
          (?:です|をするもの(?:です)?|教えて(?:ください)?|説明して(?:ください)?)?か?
        | (?:这个)?(?:仓库|项目|代码库)(?:是什么|是做什么的|的?(?:概览|概述|架构|结构)(?:是什么)?)
        ) [\s?？。]*$";
    Regex::new(pattern).expect("it is a valid regex")
});

pub fn is_about_the_whole(question: &str) -> bool {
    let lower = question.to_lowercase();
    let words = Vec::from_iter(
        lower.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()),
    );
    let is_in = |list: &str, word: &str| list.split_whitespace().any(|known| known == word);
    let is_whole = |at: usize| {
        let is_pointed_at = at > 0 && is_in("this the whole entire", words[at - 1]);
        is_in(WHOLES, words[at]) || (is_pointed_at && is_in(COMMON_WHOLES, words[at]))
    };
    let is_bare = matches!(
        words[..],
        ["what", "is", "this"]
            | ["what", "does", "this", "do"]
            | ["project", "structure" | "overview"]
    );
    is_bare
        || UNSPACED.is_match(question.trim())
        || ((0..words.len()).any(is_whole)
            && (0..words.len()).all(|at| is_whole(at) || is_in(EMPTY_WORDS, words[at])))
}
