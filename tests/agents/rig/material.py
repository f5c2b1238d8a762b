"""What both scripted models say and change, and the tests look for."""

import json
import re

OLD = '    return "Hello " + name'
STORY = "The app has one module with one function. It takes a name and returns a greeting.\n\n"
STEPS = [f"Step {number:03} of the work" for number in range(1, 151)]
LONG_TEXT = "\n".join(f"- {step}" for step in STEPS)
LONG_CODE = "\n".join([OLD, *(f"# {step}" for step in STEPS)])
TODOS = {"Read the code": "completed", "Add the endpoint": "in_progress", "Write tests": "pending"}


def question(multiple):
    labels = ["Logging", "Metrics", "Tracing"] if multiple else ["PostgreSQL", "SQLite", "MySQL"]
    return {
        "header": "Features" if multiple else "Database",
        "question": "Which features should I add?" if multiple else "Which database should the app use?",
        "options": [{"label": label, "description": f"Use {label} in the app"} for label in labels],
    }


def dictated_calls(prompt):
    """A task's body can dictate its worker's tool calls, each on a line as `CALL name {arguments}`."""
    return [(name, json.loads(arguments)) for name, arguments in re.findall(r"(?m)^CALL (\S+) (.*)", prompt)]
