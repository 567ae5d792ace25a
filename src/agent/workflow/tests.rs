//! Random sequences of honest and dishonest calls, on a small project.

use fastrand::Rng;
use serde_json::json;

use super::machine::{Finding, REASONS, Verified};
use super::*;

const SYMBOLS: [&str; 8] = ["s0", "s1", "s2", "s3", "s4", "s5", "s6", "invented"];
const FILES: [&str; 7] = ["f0", "f1", "f2", "f3", "f4", "f5", "absent"];

struct Project;

impl World for Project {
    fn definitions(&self, name: &str) -> Vec<Definition> {
        let name = name.rsplit(':').next().unwrap().to_owned();
        let definition = Definition {
            qualified: name.clone(),
            name: name.clone(),
            file: "f0".to_owned(),
            is_used: true,
        };
        Vec::from_iter(SYMBOLS[..7].contains(&&*name).then_some(definition))
    }

    fn file(&self, path: &str) -> Option<String> {
        FILES[..6].contains(&path).then(|| path.to_owned())
    }

    fn symbol_count(&self) -> usize {
        7
    }

    fn file_count(&self) -> usize {
        6
    }

    fn related(&self, _: &str) -> Option<Vec<Definition>> {
        let in_own_file = |(name, file): (&&str, &str)| Definition {
            file: file.to_owned(),
            ..self.definitions(name).remove(0)
        };
        Some(SYMBOLS[..6].iter().zip(FILES).map(in_own_file).collect())
    }

    fn similarity(&self, _: &str, symbol: &Definition) -> Option<f64> {
        Some(match &*symbol.name {
            "s6" => 0.1,
            "s5" => 0.5,
            _ => 0.8,
        })
    }
}

fn some(rng: &mut Rng, names: &[&str]) -> Vec<String> {
    let is_kept = |(position, _): &(usize, _)| {
        rng.usize(..10) < if *position + 1 == names.len() { 1 } else { 6 }
    };
    names.iter().enumerate().filter(is_kept).map(|(_, name)| name.to_string()).collect()
}

fn step(session: &mut Session, rng: &mut Rng) -> Result<(), Refusal> {
    let quoted = |text: &str| Some(Quoted { value: text.to_owned(), quote: text.to_owned() });
    let symbol = SYMBOLS[rng.usize(..8)];
    match rng.usize(..9) {
        0 => session.set_frame(Frame([
            quoted("login"),
            None,
            quoted("shows no error").filter(|_| rng.bool()),
            None,
        ])),
        1..=3 => {
            let tool = ["find_definitions", "find_references", "devrag_search"][rng.usize(..3)];
            let names =
                || Project.definitions(symbol).into_iter().map(|definition| definition.name);
            let shown = Shown {
                hits: 1,
                files: some(rng, &FILES[..5]).into_iter().collect(),
                defined: names().filter(|_| tool == "find_definitions").collect(),
                used: names().filter(|_| tool == "find_references").collect(),
                suggested: names().filter(|_| tool == "devrag_search").collect(),
            };
            let params = json!({ "symbol": symbol }).as_object().unwrap().clone();
            let logged = Logged {
                tool: tool.to_owned(),
                params,
                phase: session.state.phase,
                status: CallStatus::Found,
                shown,
            };
            if !session.state.phase.blocks(tool) {
                session.calls.push(logged);
            }
            Ok(())
        }
        4 | 5 => {
            let symbols_identified = some(rng, &SYMBOLS);
            let mut files_analyzed = some(rng, &FILES);
            files_analyzed.retain(|file| !["f4", "f5"].contains(&&**file) || rng.usize(..5) == 0);
            let entry_points = symbols_identified.iter().take(2).cloned().collect();
            let existing_patterns = some(rng, &["a", "b", "c", "d"]);
            session.understand(
                &Project,
                Understanding {
                    symbols_identified,
                    entry_points,
                    files_analyzed,
                    existing_patterns,
                    notes: String::new(),
                },
            )
        }
        6 => session.validate(&Project, &some(rng, &SYMBOLS)).map(drop),
        7 => {
            let hypothesis =
                |text| Hypothesis { text, confidence: Grade::Low, status: Status::Fact };
            let hypotheses = some(rng, &["it is s0", "it is s1", "it is invented"])
                .into_iter()
                .map(hypothesis)
                .collect();
            session.hypothesize(&Project, hypotheses, REASONS[rng.usize(..5)].0)
        }
        _ => {
            let mut open: Vec<String> =
                session.state.open_hypotheses().map(|open| open.text.clone()).collect();
            open.retain(|_| rng.usize(..8) > 0);
            let evidence = Evidence {
                tool: "find_definitions".to_owned(),
                target: symbol.to_owned(),
                result: "r".to_owned(),
                files: Vec::new(),
            };
            let verdicts = open.into_iter().map(|hypothesis| Verified {
                hypothesis,
                status: if rng.usize(..4) > 0 { Finding::Confirmed } else { Finding::Rejected },
                evidence: evidence.clone(),
            });
            session.verify(&Project, &Vec::from_iter(verdicts))
        }
    }
}

#[test]
fn no_sequence_reaches_ready_with_an_open_hypothesis_or_an_invented_symbol() {
    let mut routes = [0, 0];
    for seed in 0..1500 {
        let mut rng = Rng::with_seed(seed);
        let mut session =
            Session::start(String::new(), Intent::Modify, "login shows no error".to_owned());
        for _ in 0..60 {
            let before = session.clone();
            if let Err(refusal) = step(&mut session, &mut rng) {
                assert!(
                    session == before && !refusal.next_call.is_empty(),
                    "seed {seed}: {refusal:?}"
                );
            }
            let State { phase, symbols, files, mapped, risk, .. } = &session.state;
            assert!(*risk >= before.state.risk);
            assert_eq!(
                session.may_change("f0").is_ok(),
                *phase == Phase::Ready && files.contains("f0")
            );
            if *phase == Phase::Ready {
                let is_seen =
                    |file| session.calls.iter().any(|logged| logged.shown.files.contains(file));
                assert!(session.state.open_hypotheses().next().is_none(), "seed {seed}");
                assert!(
                    mapped.iter().all(|mapped| mapped.source != Status::Hypothesis),
                    "seed {seed}"
                );
                assert!(
                    symbols.len() >= 3 && symbols.iter().all(|symbol| symbol.name != "invented"),
                    "seed {seed}"
                );
                assert!(files.len() >= 2 && files.iter().all(is_seen), "seed {seed}");
                routes[usize::from(before.state.phase == Phase::Verification)] +=
                    usize::from(before.state.phase != Phase::Ready);
            }
        }
    }
    assert!(
        routes.iter().all(|&count| count > 20),
        "READY was reached too seldom to tell: {routes:?}"
    );
}

#[test]
fn a_quote_must_say_what_its_value_says() {
    let request = "delete the old rows: ログイン機能でパスワードが空のときエラーが出ない";
    for (value, quote, holds) in [
        ("delete the database", "e", false),
        ("drop the database", "the", false),
        ("row deletion", "delete the old rows", true),
        ("rows", "Rows", false),
        ("空のパスワード", "パスワードが空", true),
        ("請求書の印刷", "パスワードが空", false),
    ] {
        let fault = Quoted { value: value.to_owned(), quote: quote.to_owned() }.fault(request);
        assert_eq!(fault.is_none(), holds, "{value}: {fault:?}");
    }
}

#[test]
fn a_session_that_an_earlier_release_stored_still_opens() {
    let folder = tempfile::tempdir().unwrap();
    let root = crate::source::Root::at(folder.path()).unwrap();
    let definition = json!({ "name": "f", "qualified": "f", "file": "a.py", "is_used": true });
    let state = json!({
        "id": "session_1", "intent": "MODIFY", "phase": "VERIFICATION", "risk": "HIGH",
        "frame": [{ "value": "login", "quote": "login" }, null, null, null],
        "mapped": [{ "definition": definition, "source": "FACT", "confidence": 0.25, "evidence": "" }],
        "hypotheses": [{ "text": "it is f", "confidence": "medium", "status": "HYPOTHESIS" }],
    });
    let call = json!({ "tool": "query", "params": {}, "phase": "SEMANTIC", "status": "no_match", "shown": {} });
    let lines = format!(
        "{}\n{}\n",
        json!({ "v": 1, "at": 0, "state": state }),
        json!({ "v": 1, "at": 0, "call": call })
    );
    let stored = folder.path().join(".codalog/state/sessions");
    std::fs::create_dir_all(&stored).unwrap();
    std::fs::write(stored.join("session_1.jsonl"), lines).unwrap();

    let session = sessions(&root).unwrap().find("session_1").unwrap().unwrap();
    assert_eq!(session.state.feature(), Some("login"));
    assert_eq!(session.state.mapped[0].confidence, Some(0.25));
    assert_eq!(session.state.hypotheses[0].confidence, Grade::Medium);
    assert_eq!(session.calls[0].status, CallStatus::NoMatch);
}
