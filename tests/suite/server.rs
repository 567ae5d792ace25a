//! The MCP server, through a real client.

use std::collections::BTreeSet;

use rmcp::model::ErrorCode;
use serde_json::{Value, json};

use crate::client::{Client, Wire, greeting, request};
use crate::limits::ENDLESS;
use crate::support::{Fixture, SHOP};

const GRAPH: &str = "codalog://graph/current";

impl Client {
    async fn graph(&self, rest: &str) -> Value {
        serde_json::from_str(&self.read(&format!("{GRAPH}/{rest}")).await.unwrap().1).unwrap()
    }
}

fn items<'a>(page: &'a Value, field: &str) -> impl Iterator<Item = &'a Value> {
    page[field].as_array().unwrap().iter()
}

fn names(page: &Value) -> Vec<&str> {
    items(page, "nodes").map(|node| node["Symbol"]["qualified"].as_str().unwrap()).collect()
}

#[tokio::test]
async fn the_listed_resource_and_templates_can_be_read() {
    let shop = Fixture::new(SHOP);
    let client = Client::of(&shop).await;
    let graph = client.0.list_all_resources().await.unwrap().remove(0).uri;
    assert!(client.read(&graph).await.unwrap().1.contains("python"));
    let mut templates = client.0.list_all_resource_templates().await.unwrap();
    templates.retain(|template| template.uri_template.starts_with("codalog://graph/"));
    let listed: Vec<&str> = templates.iter().map(|template| &*template.name).collect();
    assert_eq!(
        listed,
        ["graph-blast-radius", "graph-subgraph", "graph-blast-radius-bidirectional"]
    );
    for template in templates {
        let values = [
            ("repo_hash", graph.rsplit('/').next().unwrap()),
            ("symbol", "send"),
            ("symbols", "send"),
            ("depth", "1"),
            ("max_nodes", ""),
            ("format", "json"),
        ];
        let uri = values.iter().fold(template.uri_template, |uri, (name, value)| {
            uri.replace(&format!("{{{name}}}"), value)
        });
        let (media_type, answer) = client.read(&uri).await.unwrap();
        assert!(media_type == "application/json" && answer.contains("checkout"), "{uri}");
        assert_eq!(client.read(&uri.replace("codalog:", "aptu-coder:")).await.unwrap().1, answer);
    }
}

#[tokio::test]
async fn a_blast_radius_gives_each_node_its_direction_and_depth() {
    let shop = Fixture::new(SHOP);
    let page =
        Client::of(&shop).await.graph("blast-radius/shop%2Fdb.py%3Asave?depth=1&unknown=1").await;
    let node = |name, file, line, direction, depth| {
        json!({ "Symbol": {
            "name": name, "kind": "Function", "file_path": file, "line": line, "qualified": name,
            "direction": direction, "depth": depth, "definitions": ["shop/db.py:save"],
        }})
    };
    let nodes = [
        node("save", "shop/db.py", 5, "self", 0),
        node("connect", "shop/db.py", 1, "callee", 1),
        node("checkout", "shop/views.py", 5, "caller", 1),
    ];
    assert_eq!(page["nodes"], json!(nodes));
    assert_eq!(
        page["edges"],
        json!([{ "source": 0, "target": 1, "kind": "Calls" }, { "source": 2, "target": 0, "kind": "Calls" }])
    );
    assert_eq!((&page["total"], &page["next_cursor"]), (&json!(3), &Value::Null));
}

#[tokio::test]
async fn the_text_form_outlines_each_file() {
    let shop = Fixture::new(SHOP);
    let answer = Client::of(&shop)
        .await
        .read(&format!("{GRAPH}/subgraph/shop/db.py:save?format=text"))
        .await;
    let expected = "// shop/db.py\nfn connect [callers: save]\nfn save [calls: connect] [callers: checkout]\n\n\
                    // shop/views.py\nfn checkout [calls: save]\n";
    assert_eq!(answer.unwrap(), ("text/plain".to_owned(), expected.to_owned()));
}

#[tokio::test]
async fn a_bidirectional_radius_turns_corners_and_stops_at_its_size() {
    let shop = Fixture::new(SHOP);
    let client = Client::of(&shop).await;
    let page = client.graph("blast-radius-bidirectional/save,absent?depth=2").await;
    assert_eq!(names(&page), ["save", "connect", "checkout", "send", "test_checkout"]);
    assert_eq!(page["unknown"], json!(["absent"]));
    let page = client.graph("blast-radius-bidirectional/save%2Cretry?max_nodes=3").await;
    assert_eq!(names(&page), ["save", "retry", "connect"]);
    assert_eq!(page["possible_callees"], 1);
}

#[tokio::test]
async fn no_edge_is_lost_between_pages_and_an_old_cursor_is_refused() {
    let project = Fixture::new("");
    let callers: String =
        (0..120).map(|n| format!("def f{n}(): hub(); f{}()\n", (n + 61) % 120)).collect();
    project.write("a.py", format!("def hub(): pass\n{callers}"));
    let client = Client::of(&project).await;
    let (mut nodes, mut edges, mut cursors) =
        (Vec::<String>::new(), Vec::new(), vec![String::new()]);
    loop {
        let page =
            client.graph(&format!("blast-radius/hub?cursor={}", cursors.last().unwrap())).await;
        nodes.extend(names(&page).into_iter().map(str::to_owned));
        // Both ends of each edge have been seen by now.
        let end = |edge: &Value, end: &str| nodes[edge[end].as_u64().unwrap() as usize].clone();
        edges.extend(items(&page, "edges").map(|edge| (end(edge, "source"), end(edge, "target"))));
        let Some(cursor) = page["next_cursor"].as_str() else { break };
        cursors.push(cursor.to_owned());
    }
    let expected = (0..120).flat_map(|n| {
        ["hub".to_owned(), format!("f{}", (n + 61) % 120)].map(|callee| (format!("f{n}"), callee))
    });
    assert_eq!((cursors.len(), nodes.len(), edges.len()), (3, 121, 240));
    assert_eq!(BTreeSet::from_iter(edges), expected.collect());

    project.write("b.py", "from a import hub\ndef late(): hub()\n");
    let error =
        client.read(&format!("{GRAPH}/blast-radius/hub?cursor={}", cursors[1])).await.unwrap_err();
    assert!(error.message.contains("files have changed"));
    // This is `{"g":120}`.
    assert_eq!(
        names(&client.graph("blast-radius/hub?cursor=eyJnIjoxMjB9").await),
        ["f119", "late"]
    );
}

#[tokio::test]
async fn a_bad_request_is_told_why_and_the_server_goes_on() {
    let shop = Fixture::new(SHOP);
    let client = Client::of(&shop).await;
    for (rest, expected) in [
        ("blast-radius/sned", "did you mean send"),
        ("blast-radius/send?depth=6", "from 1 to 5"),
        ("blast-radius/send?depth=x", "from 1 to 5"),
        ("blast-radius/send?format=xml", "`json` or `text`"),
        ("blast-radius/send?cursor=!", "not a cursor"),
        ("blast-radius/send?cursor=eyJnIjoxMjB9", "past the end"),
        ("blast-radius/%ff", "UTF-8"),
        ("blast-radius/", "name a symbol"),
        ("blast-radius-bidirectional/,", "at least one symbol"),
        ("blast-radius-bidirectional/send?max_nodes=0", "`max_nodes`"),
        ("subgrap/send", "did you mean subgraph"),
    ] {
        let error = client.read(&format!("{GRAPH}/{rest}")).await.unwrap_err();
        assert!(
            error.code == ErrorCode::INVALID_PARAMS && error.message.contains(expected),
            "{rest}: {error:?}"
        );
    }
    let error = client.read("codalog://graph/0123/subgraph/send").await.unwrap_err();
    assert!(error.message.contains("no graph is named `0123`"));
    assert_eq!(names(&client.graph("subgraph/retry").await), ["retry"]);
}

#[tokio::test]
async fn a_saved_query_is_a_resource_as_soon_as_it_is_saved() {
    let shop = Fixture::new(SHOP);
    let client = Client::start(shop.command(&["serve", "--timeout=2"])).await;
    let page = async |rest: &str| -> Value {
        serde_json::from_str(&client.read(&format!("codalog://query/{rest}")).await.unwrap().1)
            .unwrap()
    };
    assert_eq!(page("callers?symbol=shop%2Fdb.py%3Asave").await["rows"][0]["caller"], "checkout");
    let templates = client.0.list_all_resource_templates().await.unwrap();
    assert!(
        templates
            .iter()
            .any(|template| template.uri_template == "codalog://query/callers?symbol={symbol}")
    );

    shop.write(
        ".codalog/queries/numbers/count.dl",
        "param to: Int = 2\n?[n] := n in int_range($to)",
    );
    assert!(
        client
            .0
            .list_all_resources()
            .await
            .unwrap()
            .iter()
            .any(|resource| resource.uri == "codalog://query/count")
    );
    assert_eq!(client.read("codalog://query/count?format=csv").await.unwrap().1, "n\n0\n1\n");
    let first = page("count?to=101").await;
    let second =
        page(&format!("count?to=101&cursor={}", first["next_cursor"].as_str().unwrap())).await;
    assert_eq!((&first["total"], &second["rows"]), (&json!(101), &json!([{ "n": 100 }])));

    shop.write(".codalog/queries/numbers/count.dl", ENDLESS);
    for (rest, expected) in [
        ("count", "stopped after 2 s"),
        ("cuont", "did you mean count"),
        ("callers?symbl=x", "did you mean symbol"),
    ] {
        let error = client.read(&format!("codalog://query/{rest}")).await.unwrap_err();
        assert!(error.message.contains(expected), "{error:?}");
    }
    assert_eq!(page("callers?symbol=send").await["total"], 1);

    // A worker that has been stopped has a successor, which sees each later edit.
    shop.write(".codalog/queries/numbers/count.dl", "?[name] := *symbol{name, file: 'new.py'}");
    assert_eq!(page("count").await["total"], 0);
    shop.write("new.py", "def f(): pass\n");
    assert_eq!(page("count").await["total"], 2);
}

#[test]
fn piped_input_starts_a_server_that_greets_before_it_indexes_and_ends_with_its_input() {
    let shop = Fixture::new(SHOP);
    // With a broken config, there can be no index.
    shop.write(".codalog/config.toml", "[");
    let mut wire = Wire::start(shop.command(&[]));
    assert_eq!(wire.ask(greeting("2025-06-18"))["result"]["serverInfo"]["name"], "codalog");
    let mut read =
        |uri: &str| wire.ask(request(1, "resources/read", json!({ "uri": uri })))["error"].take();
    assert_eq!(read("codalog://graph/0123/subgraph/send")["code"], ErrorCode::RESOURCE_NOT_FOUND.0);
    assert!(
        read(&format!("{GRAPH}/subgraph/send"))["message"]
            .as_str()
            .unwrap()
            .contains("config.toml")
    );
    wire.close();
}
