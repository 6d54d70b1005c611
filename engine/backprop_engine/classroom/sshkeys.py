"""Lines for OpenSSH's authorized_keys, each of which ties one student's key to one command."""

import base64
import re
import shlex
from collections.abc import Callable, Iterable, Sequence

from backprop_engine.classroom.roster import Student
from backprop_engine.errors import InputError
from backprop_engine.text import printable

# How many fields a key of each type has, its type among them.
_FIELDS = {
    "ssh-ed25519": 2,
    "ssh-rsa": 3,
    **{f"ecdsa-sha2-nistp{bits}": 3 for bits in (256, 384, 521)},
    "sk-ssh-ed25519@openssh.com": 3,
    "sk-ecdsa-sha2-nistp256@openssh.com": 4,
}
_KEY = re.compile(rf"(?<!\S)({'|'.join(map(re.escape, _FIELDS))})\s+(AAAA\S*)")


def authorized_lines(
    students: Iterable[Student], command: Callable[[str], Sequence[str]]
) -> dict[str, str]:
    """By ID, for the students who have a key. `command` gives the words to run for an ID."""
    owners: dict[str, Student] = {}
    for student in students:
        if student.key and (first := owners.setdefault(_public_key(student), student)) != student:
            # sshd would take the first line, and open that student's work for both.
            raise InputError(
                f"{student.place}: {student.id} has the same key as {first.id}. "
                "Each student needs a key of their own."
            )
    return {
        student.id: f'restrict,pty,command="{_quoted(command(student.id))}" {key}'
        for key, student in owners.items()
    }


def _quoted(words: Sequence[str]) -> str:
    for word in words:
        if printable(word) != word:
            raise InputError(f"{word!r} cannot go on one line of authorized_keys. Rename it.")
    return shlex.join(words).replace('"', r"\"")


def _public_key(student: Student) -> str:
    """Only the type and the base64: options and comments are the student's own words."""
    found = _KEY.findall(student.key)
    if "PRIVATE KEY" in student.key:
        problem = "is a private key, which should now be replaced"
    elif len(found) != 1:
        problem = "holds several keys" if found else "is not a public SSH key"
    elif blob := _decoded(*found[0]):
        return f"{found[0][0]} {base64.b64encode(blob).decode()}"
    else:
        problem = "is cut short or damaged"
    raise InputError(
        f"{student.place}: the key of {student.id} {problem}. "
        "Give the one line of their .pub file, which starts like ssh-ed25519 AAAA."
    )


def _decoded(kind: str, text: str) -> bytes | None:
    try:
        blob = base64.b64decode(text, validate=True)
    except ValueError:
        return None
    # Each field is its length in four bytes, and then that many.
    end = 0
    for _ in range(_FIELDS[kind]):
        end += 4 + int.from_bytes(blob[end : end + 4])
    starts_right = blob.startswith(len(kind).to_bytes(4) + kind.encode())
    return blob if starts_right and end == len(blob) else None
