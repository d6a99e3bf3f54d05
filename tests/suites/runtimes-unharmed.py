#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""runtimes-unharmed.py PERF [FOLDER]...: what asks the JVM and node for their code does no harm."""
import os
import re
import shutil
from functools import cache
from pathlib import Path

from host import PERF, expect, main, perf, run
from recordings import call
from runtimelib import JAVA, NODE, command, files, record
from traplib import NOTICE, execute, outcome, trap

HELPERS = Path(PERF).resolve().parent
SHOW_IN_NODE = [NODE, "-p", "String(child_process.execSync('env'))"]
# Until all of perf's threads have stopped, one could still catch the runtime, and then hold it.
STOP_PERF = "kill -STOP $PPID; while grep -qsv ') T ' /proc/$PPID/task/*/stat; do :; done"


def script(text):
    """A shell that runs TEXT, in which "$@" is the rest of the command"""
    return ["sh", "-c", text, "sh"]


@cache
def slowly():
    """What makes a command wait before its main(), so that perf record is always in time"""
    Path("slow.c").write_text("int usleep(unsigned);"
                              "__attribute__((constructor)) void f(void) { usleep(200000); }")
    call("gcc -shared -o slow.so slow.c")
    return "env", f"LD_PRELOAD={os.path.abspath('slow.so')}"


def unharmed(*words, inside=(), **how):
    """Run WORDS bare, and then in each way in which perf asks. Return the standard output.

    An old runtime may refuse an option, and must then do so under perf too.
    """
    bare = outcome(execute(*inside, *words, **how))
    data = ["-o", os.path.abspath("perf.data")]
    expect(outcome(record([*inside, *words], *data, **how)), bare)
    expect(outcome(record([*inside, *slowly(), *words], *data, **how)), bare)

    traced, _ = trap(*inside, "env", *words, **how)
    traced.stderr = NOTICE.sub("", traced.stderr)
    expect(outcome(traced), bare)
    return bare[1]


def warning(*words):
    return execute(PERF, "simd", "record", "--", *words).stderr


def known_samples():
    return sum("(/jit/" in dso for dso in perf("script", "-G", "-F", "ip,dso"))


def test_runtimes_that_a_script_starts_are_known():
    """The script replaces the variables, as many do."""
    own = script('NODE_OPTIONS=--title=own JAVA_TOOL_OPTIONS=-Xss2m "$@"; true')
    parent = [NODE, "-e", "child_process.spawnSync(process.argv[1], process.argv.slice(2))"]
    for words in command("loops.js"), command("Loops.java"):
        for start in own, parent:
            record([*start, *slowly(), *words])
            assert known_samples() >= 200, (start, words)


def test_children_inherit_only_the_users_options():
    """They get the room again, or their own code would be unknown."""
    for given in {}, {"NODE_OPTIONS": "", "JAVA_TOOL_OPTIONS": ""}, \
            {"NODE_OPTIONS": '--title="a b"', "JAVA_TOOL_OPTIONS": "-Dgiven='a=memfd b'"}:
        env = {"PATH": os.environ["PATH"], "HOME": os.getcwd(), **given}
        for words in SHOW_IN_NODE, command("Show.java"):
            bare = set(execute(*words, env=env).stdout.splitlines())
            for start in [], slowly():
                lines = set(trap(*start, *words, env=env)[0].stdout.splitlines()) - {*start}
                expect(lines ^ bare, {"ENABLE_GDBLISTENER=1", "PERF_JIT_ROOM=" + "." * 2048})


def test_a_scripts_defaults_stay():
    defaults = script('export NODE_OPTIONS="${NODE_OPTIONS:---title=default}"; exec "$@"')
    expect(unharmed(NODE, "-p", "process.title", inside=defaults), "default\n")


def test_the_users_options_stay():
    given = {"JAVA_TOOL_OPTIONS": "-Dgiven='a b'", "NODE_OPTIONS": "--title=given"}
    how = {"env": {**os.environ, **given}}
    expect(record([NODE, "-p", "process.title"], **how).stdout, "given\n")
    assert "given = a b" in record([JAVA, "-XshowSettings:properties", "-version"], **how).stderr

    show = ["sh", "-c", 'echo "$JAVA_TOOL_OPTIONS,$NODE_OPTIONS,$ENABLE_GDBLISTENER"']
    unchanged = "-Dgiven='a b',--title=given,\n"
    expect(record(show, "--no-jit", **how).stdout, unchanged)
    expect(execute(PERF, "simd", "trap", "--no-jit", "--", *show, **how).stdout, unchanged)


def test_a_jitdump_that_the_user_wants_stays():
    wait = "-e 'setTimeout(() => 0, 500)'"
    for nr, line in enumerate([f"{NODE} --perf-prof", f"NODE_OPTIONS=--perf-prof {NODE}"]):
        os.mkdir(f"wanted{nr}")
        Path("script").write_text(f"cd wanted{nr}; {line} {wait}")
        run("simd", "record", "--", "sh", "script")
        expect(len(list(Path(f"wanted{nr}").glob("jit-*.dump"))), 1)


def test_an_old_log_of_node_stays():
    os.mkdir("old")
    run("simd", "record", "--", "sh", "-c",
        f"cd old; touch -d yesterday isolate-0x1-$$-v8.log; exec {NODE} -e 1")
    expect([path.name[:12] for path in Path("old").iterdir()], ["isolate-0x1-"])


def test_a_worker_of_node_with_options_of_its_own():
    script = """new worker_threads.Worker("console.log(2)", {
        eval: true, env: process.env, execArgv: process.execArgv.slice(2) })"""
    expect(outcome(record([NODE, "-e", script])), (0, "2\n", ""))


def test_node_in_a_folder_that_cannot_be_written():
    moved = script('cd /proc; exec "$@"')
    expect(unharmed(NODE, "-p", "1 + 1", inside=moved), "2\n")
    result = record([NODE, "-p", "1 + 1"], "-o", os.path.abspath("perf.data"), cwd="/proc")
    expect(outcome(result), (0, "2\n", ""))
    assert "cannot write to its current folder" in warning(*moved, *slowly(), NODE, "-e", "1")


def test_node_in_a_folder_that_has_been_removed():
    removed = script('mkdir gone; cd gone; rmdir ../gone; exec "$@"')
    unharmed(NODE, "-p", "1 + 1", inside=removed)


def test_node_that_outlives_the_command():
    """record() looks for files once node has closed its output."""
    words = [*script('"$@" & sleep 0.1'), *slowly(), NODE, "-p", "1"]
    expect(record(words).stdout, "1\n")


def test_node_that_watches_its_folder():
    """The time limit ends it."""
    os.mkdir("watched")
    Path("watched/once.js").write_text("console.log('ran')")
    words = script('cd watched; timeout 4 "$@" | grep -c ran; true')
    expect(record([*words, NODE, "--watch-path=.", "once.js"]).stdout,
           execute(*words, NODE, "--watch-path=.", "once.js").stdout)


def test_a_runtime_does_not_end_the_delay():
    words = script('"$@"; echo ended >&2; sleep 3.5')
    said = execute(PERF, "simd", "record", "-D", "3000", "--", *words, NODE, "-e", "1").stderr
    assert 0 <= said.find("ended") < said.find("Events enabled"), said


def test_a_wrong_option_of_java_gets_no_blame_from_perf():
    assert "unknown" not in warning(JAVA, "--wrong")


def test_a_worker_in_a_folder_that_cannot_be_written():
    text = "process.chdir('/proc'); new worker_threads.Worker('console.log(2)', { eval: true })"
    expect(unharmed(NODE, "-e", text), "2\n")


def test_node_with_a_snapshot():
    Path("snap.js").write_text("require('v8').startupSnapshot"
                               ".setDeserializeMainFunction(() => console.log(5))")
    call(NODE, "--build-snapshot", "snap.js")
    expect(unharmed(NODE, "--snapshot-blob", "snapshot.blob"), "5\n")


def test_node_with_options_in_a_file():
    Path("own.env").write_text("NODE_OPTIONS=--title=own\n")
    unharmed(NODE, "--env-file=own.env", "-p", "process.title")


def test_node_with_options_that_clash():
    for option in "--permission", "--experimental-permission", "--freeze-flags-after-init", \
            "--no-logfile-per-isolate":
        unharmed(NODE, "--no-warnings", option, "-p", "1 + 1")


def test_perfs_script_is_no_module_of_the_program():
    expect(unharmed(NODE, "-p", "Object.keys(require.cache)"), "[]\n")


def test_a_log_that_the_user_wants_stays():
    """An option behind the script is not node's."""
    os.mkdir("logged")
    Path("logged/empty.js").touch()
    for words, logs in (["--no-opt", "empty.js", "--log"], 0), (["--prof", "empty.js"], 1):
        run("simd", "record", "--", *script('cd logged; exec "$@"'), *slowly(), NODE, *words)
        expect(len(list(Path("logged").iterdir())), 1 + logs)


def test_java_that_writes_an_archive_of_classes():
    """A JVM refuses to, if it has a native agent."""
    option = "-XX:ArchiveClassesAtExit=classes.jsa"
    Path("options").write_text(option)
    Path("classes.jsa").touch()
    for words, more in ([option], {}), (["@options"], {}), (["-XX:VMOptionsFile=options"], {}), \
            ([], {"JDK_JAVA_OPTIONS": "@options"}), ([], {"_JAVA_OPTIONS": option}):
        unharmed(JAVA, "-Xlog:disable", *words, "--version", env={**os.environ, **more})
    assert "its -XX:ArchiveClassesAtExit." in warning(JAVA, option, "--version")


def test_java_with_options_in_a_pipe():
    assert "Runtime Environment" in unharmed(JAVA, "@/dev/stdin", input="--version")


def test_runtimes_in_a_container_without_perfs_files():
    for helper, words in ("libperf-jvmti.so", [JAVA, "--version"]), \
            ("perf-node.cjs", [NODE, "-p", "1"]):
        hide = f'mount -t tmpfs none "{(HELPERS / helper).resolve().parent}" && exec "$@"'
        assert unharmed(*words, inside=["unshare", "-rm", *script(hide)])


def test_java_for_another_c_library():
    """musl's loader cannot load an agent for glibc. This java shows what it would be told."""
    Path("java.c").write_text("#include <stdio.h>\n#include <stdlib.h>\n"
                              'int main(void) { puts(getenv("JAVA_TOOL_OPTIONS") ?: "none"); }')
    call("gcc java.c -o java")
    assert "-agentpath" in record(["./java"]).stdout
    call("gcc java.c -o java -Wl,-I", shutil.copy("/lib64/ld-linux-x86-64.so.2", os.getcwd()))
    expect(unharmed("./java"), "none\n")


def test_perf_that_never_gets_to_run():
    """It is stopped from before the runtime starts until that has ended."""
    stopped = script(STOP_PERF + '; cd /proc; "$@"; kill -CONT $PPID')
    expect(outcome(record([*stopped, NODE, "-p", "1 + 1"])), (0, "2\n", ""))


def test_perf_that_comes_too_late():
    """The runtime's child lets perf go on. The next child must inherit no option."""
    stopped = script(STOP_PERF + '; export PERF=$PPID; exec "$@"')
    wake = "kill -CONT $PERF; sleep 0.5"
    in_node = f"child_process.execSync('{wake}'); {SHOW_IN_NODE[2]}"
    for words in [NODE, "-p", in_node], [*command("Show.java"), wake]:
        before = files()
        result = execute(PERF, "simd", "record", "--", *stopped, *words)
        assert "PERF_JIT_ROOM=" in result.stdout, result
        assert not re.search("agentpath|perf-prof", result.stdout), result
        assert "too late" in result.stderr, result
        expect(files() - {"perf.data.old"}, before - {"perf.data.old"})


main(globals())
