"""A small whole job for each built-in, and one for a setup command.

Every answer depends on its prompt alone, so a job ends the same however often it is stopped.
"""

import re
from dataclasses import dataclass, field

from built_ins.stage import gives, writes

from support.scripts import source


@dataclass
class Job:
    args: object
    parts: dict  # as for `Actors`
    files: dict = field(default_factory=dict)  # committed before it starts
    setup: str = ""


def tool(name, **arguments):
    return {"tool": name, "input": arguments}


def changes(path, old, new, value):
    return [tool("read", path=path), tool("edit", path=path, old_string=old, new_string=new), *gives(value)]


def batch_migrate(_site):
    def make(prompt):
        return changes(re.search('file "(.*)":', prompt)[1], "alpha", "beta", {"summary": "Done"})

    files = dict.fromkeys(["a.txt", "b 文.txt"], "alpha\n")
    args = {"change": "Rename", "verify": "test -e deps/ready && date > litter"}
    return Job(args, {"List": gives(list(files)), "Make": make}, files, SETUP)


def code_review(_site):
    def play(prompt):
        if "Try to refute" in prompt:
            return [tool("read", path="b.txt"), *gives({"evidence": "Seen", "refuted": False})]
        finding = {"file": "b.txt", "line": 1, "quote": "beta", "severity": "low"}
        return gives([finding | {"title": "Wrong", "detail": "It is"}])

    return Job({"base": "HEAD~"}, {"Here is part": play, "Which": gives([[0, 1, 2]])}, {"b.txt": "beta\n"})


def compose(_site):
    def do_one(prompt):
        name = re.search("<(.)>", prompt)[1]
        return writes({f"{name}.py": name}, {"done": True, "summary": "Done"})

    needs = {"a": [], "b": [], "c": ["a", "b"]}
    tasks = [
        {"id": id, "description": f"<{id}>", "acceptance": "ok", "dependsOn": on} for id, on in needs.items()
    ]
    parts = {
        "Study": gives({"approach": "Plain", "context": "Small", "amends": ""}),
        "Design": gives({"spec": "New spec", "plan": "New plan", "tasks": tasks}),
        "Do one": do_one,
        "Review": gives(
            {"critical": [], "important": [], "minor": [], "readyToMerge": True, "account": "Ok"}
        ),
    }
    return Job({"task": "Add export", "verify": "date > litter"}, parts)


def daily_triage(_site):
    def fix(prompt):
        title = re.search(r'^#\d+: "(\w+)', prompt, re.M)[1]
        return changes("a.txt", "alpha", title, {"summary": "Done"})

    parts = {
        "Triage": gives({"verdict": "ready", "risk_level": "low", "reason": "Clear", "proposed_fix": "Edit"}),
        "Fix": fix,
        "Review": gives({"approved": True, "risk_level": "low", "findings": "Fine"}),
    }
    return Job({"verify": "date > litter"}, parts)


def deep_research(site):
    finding = {"claim": "It boils", "quotation": PAGE, "url": f"{site}/water", "sourceType": "primary"}
    parts = {
        "Write a research": gives("A brief"),
        "Split": gives([{"angle": "heat", "queries": ["water"]}]),
        "Research": [
            tool("webfetch", url=f"{site}/water"),
            *gives({"findings": [finding | {"date": "", "confidence": "high"}], "unreadable": []}),
        ],
        "Compare": gives({"deltaAngles": [{"angle": "height", "queries": ["water"]}], "openQuestions": []}),
        "Write a Markdown": gives("It boils [1]."),
        "Check": gives([]),
    }
    return Job({"question": "Does water boil?"}, parts)


def fact_check(site):
    finding = {"point": "It boils", "certainty": "high", "basis": "Pages", "facts": [1]}
    facts = [{"statement": each, "quotation": PAGE, "weight": "key"} for each in ("boils", "is hot")]
    parts = {
        "Plan": gives([{"topic": name, "query": name} for name in "abc"]),
        "Choose": gives([{"url": f"{site}/water", "fit": "high"}]),
        "From": gives({"tier": "primary", "facts": facts}),
        "Which": gives([]),
        "You are": [tool("websearch", query="water"), *gives({"reason": "Checked", "vote": "support"})],
        "Answer": gives({"answer": "Yes.", "findings": [finding], "limits": "Few", "followups": []}),
    }
    return Job("Does water boil?", parts)


def parallel_understand(_site):
    parts = {
        "Divide": gives(["core", "cli", "docs"]),
        "Read": [tool("read", path="a.txt"), *gives({"purpose": "Does it", "key_files": ["a.txt"]})],
        "Write an": gives("Start at `a.txt`."),
    }
    return Job({}, parts)


def research_experiment(_site):
    def trial(prompt):
        best = re.search(r"only if it beats (\d+)", prompt)[1]
        return changes("a.txt", best, "8" if best == "10" else "9", {"hypothesis": "Less"})

    parts = {
        "Make one": trial,
        "This change": gives({"honest": True, "reason": "Fair"}),
        "Write a short": gives("Done."),
    }
    args = {"goal": "Less", "metric": "loss", "evalCmd": "sh eval.sh", "editable": "a.txt", "maxIters": 2}
    return Job(args, parts, {"a.txt": "10", "eval.sh": 'echo "loss = $(cat a.txt)" | tee litter\n'})


def tabulate(_site):
    def answers(prompt):
        return gives({key: {"twice": 2 * int(n)} for key, n in re.findall(r'(row\d+): {"n":"(\d+)', prompt)})

    args = {"source": "in.csv", "task": "Double it", "columns": ["twice"], "output": "out.csv"}
    return Job(args, {"Fill": answers}, {"in.csv": "n\n" + "".join(f"{n}\n" for n in range(70))})


def task(_site):
    done = {"summary": "Done", "commitMessage": "Rename"}
    args = {"task": "Rename", "verify": "test -e deps/ready && date > litter", "attempts": 2}
    return Job(args, {"Do this task": changes("a.txt", "alpha", "beta", done)}, setup=SETUP)


def with_setup(_site):
    """Also the commands that cannot be repeated, and changes in the user's own folder."""
    body = """
    await parallel([1, 2].map((n) => agent(`Isolated ${n}`, {isolation: 'worktree', check: 'ls deps/ready'})));
    await sh('sleep 0.1; echo script >> log.txt');
    await agent('In place');
    await writeFile('copy.txt', await readFile('a.txt'));
    return glob('*.txt')"""
    append = tool("bash", command="sleep 0.1; echo agent >> log.txt")
    parts = {
        "Isolated": [
            tool("write", path="new.txt", content="new"),
            *changes("a.txt", "alpha", "beta", "Done"),
        ],
        "In place": [append, *changes("a.txt", "alpha", "alpha and omega", "Done")],
    }
    meta = "permissions: [{permission: 'edit'}, {permission: 'bash'}]"
    return Job({}, parts, {".mimoflow/workflows/with-setup.js": source(body, "with-setup", meta)}, SETUP)


PAGE = "Water boils at 100 degrees"
# It fails over what an earlier try left, and rewrites a tracked file as installers do with lock files.
SETUP = "mkdir deps && touch deps/half && echo pinned >> deps.lock && sleep 0.2 && touch deps/ready"
JOBS = {
    job.__name__.replace("_", "-"): job
    for job in (
        batch_migrate,
        code_review,
        compose,
        daily_triage,
        deep_research,
        fact_check,
        parallel_understand,
        research_experiment,
        tabulate,
        task,
        with_setup,
    )
}
