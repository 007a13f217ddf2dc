//! Drives `codewake mcp` with the official SDK's client.

use rmcp::model::{CallToolRequestParams, Tool};
use rmcp::service::RunningService;
use rmcp::transport::TokioChildProcess;
use rmcp::{RoleClient, ServiceExt};
use serde_json::Value;

use crate::harness::Home;

pub struct Agent(RunningService<RoleClient, ()>);

impl Agent {
    pub async fn start(home: &Home) -> Self {
        let command = tokio::process::Command::from(home.command(&["mcp"]));
        Self(
            ().serve(TokioChildProcess::new(command).unwrap())
                .await
                .unwrap(),
        )
    }

    pub async fn tools(&self) -> Vec<Tool> {
        self.0.list_all_tools().await.unwrap()
    }

    /// Whether the call was refused, and its text.
    pub async fn result(&self, tool: &str, arguments: Value) -> (bool, String) {
        let request = CallToolRequestParams::new(tool.to_owned())
            .with_arguments(arguments.as_object().unwrap().clone());
        let result = self.0.call_tool(request).await.unwrap();

        let text = result.content[0].as_text().unwrap().text.clone();
        (result.is_error.unwrap(), text)
    }

    async fn call(&self, tool: &str, arguments: Value, is_refused: bool) -> String {
        let (was_refused, text) = self.result(tool, arguments.clone()).await;
        assert_eq!(was_refused, is_refused, "{tool} {arguments}: {text}");
        text
    }

    pub async fn ask(&self, tool: &str, arguments: Value) -> String {
        self.call(tool, arguments, false).await
    }

    pub async fn refusal(&self, tool: &str, arguments: Value) -> String {
        self.call(tool, arguments, true).await
    }
}
