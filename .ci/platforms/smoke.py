"""Tries the main jobs of a built codalog, and what differs between systems.

    python .ci/platforms/smoke.py PROGRAM [-k PATTERN]

It needs Python 3.9 and git, and no network.
"""

from __future__ import annotations

import json
import os
import shutil
import socket
import sys
import tempfile
import unittest
from pathlib import Path

sys.dont_write_bytecode = True

from harness import TIMEOUT_SECONDS, Project, Server, finish

SHOP = {
    ".gitignore": "node_modules/\n",
    "shop/__init__.py": "",
    "shop/mail.py": "def send():\r\n    return 1\r\n\r\ndef post():\r\n    return 2\r\n",
    "shop/orders.py": "from shop.mail import post, send\n\ndef checkout():\n    return send()\n",
    "tests/test_orders.py": (
        "import unittest\nfrom shop.orders import checkout\n\n"
        "class Orders(unittest.TestCase):\n    def test_checkout(self):\n        self.assertEqual(checkout(), 1)\n"
    ),
    "web/package.json": '{"scripts": {"test": "jest"}, "devDependencies": {"jest": "29"}}\n',
    "web/größe.ts": "export function size() { return 1; }\n",
    "web/size.test.ts": "import { size } from './größe';\ntest('size', () => { size(); });\n",
}
CALLS = "?[from, to] := *call{caller, callee}, *symbol{id: caller, name: from}, *symbol{id: callee, name: to}"
CALLED_BY_CHECKOUT = (
    "?[name] := *symbol{id: caller, name: 'checkout'}, *call{caller, callee}, *symbol{id: callee, name}"
)
# Both bash and cmd take this form.
PYTHON = f'"{Path(sys.executable).as_posix()}"'


class Smoke(unittest.TestCase):
    program = ""

    def setUp(self) -> None:
        folder = Path(tempfile.mkdtemp(prefix="codalog smoke "))
        # Windows does not remove git's read-only objects.
        self.addCleanup(shutil.rmtree, folder, ignore_errors=True)
        self.project = Project(self.program, folder / "Shop")
        for path, text in SHOP.items():
            self.project.write(path, text)
        self.project.git("init", "--quiet")
        self.project.commit()

    def serve(self) -> Server:
        server = Server(self.project)
        self.addCleanup(server.close)
        return server

    def called_by_checkout(self) -> list[str]:
        return [row["name"] for row in self.project.rows("query", CALLED_BY_CHECKOUT)]

    def files(self) -> list[str]:
        return sorted(row["path"] for row in self.project.rows("query", "?[path] := *file{path}"))

    def test_callers_are_found_from_any_folder_and_spelled_with_slashes(self) -> None:
        self.assertIn("shop/orders.py", self.project.run("callers", "send", folder="web"))
        self.assertIn("web/size.test.ts", self.project.run("callers", "web/größe.ts:size"))
        self.assertNotIn("\\\\?\\", self.project.run("status"))

    def test_a_query_runs_in_a_worker(self) -> None:
        self.assertIn({"from": "checkout", "to": "send"}, self.project.rows("query", CALLS))

    def test_impact_compares_with_git(self) -> None:
        self.project.write("shop/mail.py", SHOP["shop/mail.py"].replace("return 1", "return 10"))
        answer = self.project.run("impact")
        self.assertIn("shop/orders.py", answer)
        self.assertIn("test_checkout", answer)
        self.assertNotIn("size.test.ts", answer)

    def test_search_finds_a_symbol(self) -> None:
        self.assertIn("shop/orders.py", self.project.run("search", "checkout"))

    def test_a_check_fails_on_a_finding(self) -> None:
        query = "## No mail.\ncheck error\n?[file, line, message] := *symbol{name: 'post', file, line}, message = 'no'\n"
        self.project.write(".codalog/queries/no-post.dl", query.replace("\n", "\r\n"))
        self.assertIn("shop/mail.py", self.project.run("check", status=1))

    def test_a_second_command_finds_the_index_whole(self) -> None:
        self.project.run("index")
        self.project.write("shop/more.py", "def more(): pass\n")
        for _ in range(2):
            self.assertNotIn("rebuilt", self.project.run("callers", "more"))

    def test_a_damaged_index_is_rebuilt(self) -> None:
        self.project.run("index")
        for data in self.project.cache.rglob("data.mdb"):
            with data.open("r+b") as file:
                file.write(b"\xff" * 8192)
        self.assertIn("rebuilt", self.project.run("callers", "send"))
        self.assertEqual(self.called_by_checkout(), ["send"])

    def test_an_edit_that_keeps_size_and_time_is_seen(self) -> None:
        # The stamps of files that have just been written vouch for nothing, so it asks twice.
        for _ in range(2):
            self.assertEqual(self.called_by_checkout(), ["send"])
        self.project.replace_keeping_size_and_time("shop/orders.py", "send()", "post()")
        self.assertEqual(self.called_by_checkout(), ["post"])

    def test_a_file_whose_case_git_has_otherwise_is_indexed_once(self) -> None:
        before = self.files()
        # Wine ignores a rename that changes only the case.
        shop = self.project.root / "shop"
        (shop / "orders.py").rename(shop / "between").rename(shop / "Orders.py")
        self.assertEqual(self.files(), sorted(path.replace("/orders", "/Orders") for path in before))

    @unittest.skipIf("SMOKE_UNDER_WINE" in os.environ, "Wine 8 gives no real path of over 260 characters")
    def test_a_file_with_a_long_path_is_read_and_edited(self) -> None:
        path = "/".join(["a" * 60] * 5) + "/deep.py"
        server = self.serve()
        server.call("edit_overwrite", path=path, content="def deep(): pass\n")
        server.call("edit_replace", path=path, old_text="deep", new_text="deeper")
        self.assertIn("deeper", server.call("analyze_module", path=path))
        self.assertIn(path, self.files())

    def test_processes_share_one_index(self) -> None:
        for process in [self.project.start("callers", "send") for _ in range(4)]:
            self.assertIn("shop/orders.py", finish(process)[0])
        server = self.serve()
        self.assertIn("send", server.call("datalog", query=CALLED_BY_CHECKOUT))
        self.project.replace_keeping_size_and_time("shop/orders.py", "send()", "post()")
        self.project.run("index", "--rebuild")
        self.assertIn("post", server.call("datalog", query=CALLED_BY_CHECKOUT))

    def test_the_cache_drops_an_index_that_is_not_in_use(self) -> None:
        self.project.run("-C", "web", "index")
        [old] = self.project.cache.rglob("in-use")
        self.project.environment["CODALOG_CACHE_MAX_BYTES"] = "1"
        self.project.run("index")
        self.assertFalse(old.exists())

    def test_without_a_cache_nothing_is_left_behind(self) -> None:
        temporary = self.project.root.parent / "temporary"
        temporary.mkdir()
        self.project.environment.update(dict.fromkeys(["TMPDIR", "TMP", "TEMP"], str(temporary)))
        self.project.environment["CODALOG_CACHE_DISABLED"] = "1"
        self.assertEqual(self.called_by_checkout(), ["send"])
        self.assertEqual(list(temporary.iterdir()), [])

    def test_a_server_sees_each_write_at_once(self) -> None:
        server = self.serve()
        old, new = "send", "post"
        for _ in range(10):
            # By the last of these, the server goes by its watcher.
            for _ in range(4):
                answer = server.call("datalog", query=CALLED_BY_CHECKOUT)
                self.assertIn(old, answer)
                self.assertNotIn(new, answer)
            self.project.replace_keeping_size_and_time("shop/orders.py", f"{old}()", f"{new}()")
            old, new = new, old

    def test_a_server_follows_folders_and_leaves_no_file(self) -> None:
        server = self.serve()

        def listed() -> str:
            first, *later = [server.call("datalog", query="?[path] := *file{path}") for _ in range(4)]
            self.assertEqual(later, [first] * 3)
            return first

        self.assertNotIn("extra.py", listed())
        self.project.write("new/inner/extra.py", "def extra(): pass\n")
        self.assertIn("new/inner/extra.py", listed())
        (self.project.root / "new").rename(self.project.root / "moved")
        self.assertIn("moved/inner/extra.py", listed())
        shutil.rmtree(self.project.root / "moved")
        self.assertNotIn("extra.py", listed())
        self.assertEqual(self.project.git("status", "--porcelain", "--ignored"), "")
        self.assertEqual(list(self.project.root.rglob("codalog-marker-*")), [])

    def test_tools_take_the_paths_of_the_system_and_stay_in_the_root(self) -> None:
        server = self.serve()
        mail = self.project.root / "shop" / "mail.py"
        server.call("edit_replace", path=str(mail), old_text="def post():\n", new_text="def mail():\n")
        self.assertIn("def mail():\r\n", self.project.read("shop/mail.py"))
        self.assertIn("mail", server.call("analyze_module", path=os.path.join("shop", "mail.py")))
        outside = os.path.join("..", "outside.py")
        self.assertIn(
            "outside the project", server.call("edit_overwrite", fails=True, path=outside, content="")
        )

    def test_a_session_is_kept_in_the_journal(self) -> None:
        server = self.serve()
        started = json.loads(server.call("start_session", intent="MODIFY", query="checkout sends no mail"))
        server.call("explore", query="checkout")
        self.assertIn(started["session_id"], self.project.run("tool", "get_session_status"))

    def test_the_shell_passes_quotes_input_and_status(self) -> None:
        self.project.write("echo.py", "import sys\nprint(sys.argv[1:], input())\nsys.exit(3)\n")
        answer = self.serve().call(
            "exec_command", fails=True, command=f'{PYTHON} echo.py "a b" c', stdin="typed\n"
        )
        self.assertIn("['a b', 'c'] typed", answer)

    def test_a_cancelled_command_leaves_no_process(self) -> None:
        with socket.create_server(("127.0.0.1", 0)) as listener:
            listener.settimeout(TIMEOUT_SECONDS)
            self.project.write(
                "child.py", f"import socket\nsocket.create_connection({listener.getsockname()}).recv(1)\n"
            )
            self.project.write(
                "parent.py", "import subprocess, sys\nsubprocess.run([sys.executable, 'child.py'])\n"
            )
            server = self.serve()
            request = server.begin("exec_command", command=f"{PYTHON} parent.py")
            with listener.accept()[0] as child:
                child.settimeout(60)
                server.notify("notifications/cancelled", {"requestId": request})
                try:
                    self.assertEqual(child.recv(1), b"")
                except ConnectionResetError:
                    pass  # That is how Windows closes the socket of a killed process.

    def test_python_tests_are_run(self) -> None:
        self.project.environment["PATH"] = os.pathsep.join(
            [os.path.dirname(sys.executable), os.environ["PATH"]]
        )
        self.project.write("tests/__init__.py", "")
        self.project.commit()
        self.project.write("shop/mail.py", SHOP["shop/mail.py"].replace("return 1", "return 10"))
        self.assertIn("10 != 1", self.project.run("test", status=1))

    def test_a_runner_is_started_through_the_script_that_npm_installs(self) -> None:
        self.project.write("web/node_modules/.bin/jest", '#!/bin/sh\necho "jest got $*"\n')
        self.project.write("web/node_modules/.bin/jest.cmd", "@echo jest got %*\r\n")
        (self.project.root / "web/node_modules/.bin/jest").chmod(0o755)
        self.project.write("web/größe.ts", SHOP["web/größe.ts"].replace("1", "22"))
        self.assertIn("jest got", self.project.run("test"))

    def test_init_and_its_hook(self) -> None:
        self.assertIn(".claude/settings.json", self.project.run("init", "--client", "claude", "--hook"))
        self.assertIn("codalog", json.loads(self.project.read(".mcp.json"))["mcpServers"])
        self.serve().call("start_session", intent="MODIFY", query="checkout sends no mail")
        event = {
            "tool_name": "Edit",
            "tool_input": {"file_path": str(self.project.root / "shop" / "mail.py")},
        }
        verdict, _ = self.project.start("hook").communicate(json.dumps(event), TIMEOUT_SECONDS)
        self.assertEqual(json.loads(verdict)["hookSpecificOutput"]["permissionDecision"], "deny")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    Smoke.program = os.path.abspath(shutil.which(sys.argv[1]) or sys.argv[1])
    unittest.main(argv=[sys.argv[0], *sys.argv[2:]], verbosity=2)
