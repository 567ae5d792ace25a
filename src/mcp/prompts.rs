//! The workflow's prompts, which clients offer as commands.

use rmcp::ErrorData;
use rmcp::model::{GetPromptRequestParams, Prompt, PromptArgument, PromptMessage, Role};

use crate::agent::workflow::PROMPTS;
use crate::agent::{Group, Toolbox};

/// The name of the one argument that each prompt takes.
const REQUEST: &str = "request";
/// The prompt that cannot do without it.
const PROMPT_WITH_REQUEST: &str = "code";
/// The words that name a graph tool, and what is said in their place.
const WITHOUT_GRAPH: [(&str, &str); 2] =
    [("`explore` or ", ""), (", `find_references` and\n   `impact`", " and `find_references`\n  ")];

pub fn list(toolbox: &Toolbox) -> Vec<Prompt> {
    if !toolbox.offers(Group::Workflow) {
        return Vec::new();
    }
    let prompt = |(name, description, _)| {
        let argument = PromptArgument::new(REQUEST)
            .with_description("The user's words")
            .with_required(name == PROMPT_WITH_REQUEST);
        Prompt::new(name, Some(description), Some(vec![argument]))
    };
    PROMPTS.map(prompt).into()
}

/// The text of a prompt that is on offer.
pub fn text(toolbox: &Toolbox, name: &str) -> Result<&'static str, ErrorData> {
    let refuse = |why| Err(ErrorData::invalid_params(why, None));
    if !toolbox.offers(Group::Workflow) {
        return refuse("there are no prompts without the group `workflow`");
    }
    match PROMPTS.iter().find(|(own, ..)| *own == name) {
        Some((.., text)) => Ok(text),
        None => refuse("the prompts are `code` and `outcome`"),
    }
}

pub fn message(
    toolbox: &Toolbox,
    request: &GetPromptRequestParams,
) -> Result<PromptMessage, ErrorData> {
    let text = text(toolbox, &request.name)?;
    let words = request.arguments.iter().flatten().find_map(|(_, value)| value.as_str());
    if words.is_none() && request.name == PROMPT_WITH_REQUEST {
        let why = format!("the prompt `{}` needs the argument `{REQUEST}`", request.name);
        return Err(ErrorData::invalid_params(why, None));
    }
    let mut text = text.to_owned();
    if !toolbox.offers(Group::Graph) {
        for (with_graph, without) in WITHOUT_GRAPH {
            text = text.replace(with_graph, without);
        }
    }
    let text = text.replace("$ARGUMENTS", words.unwrap_or_default());
    let text = toolbox.max_chars.cut(text, "ask the user for the rest of their words");
    Ok(PromptMessage::new_text(Role::User, text))
}
