import subprocess
import sys

CHILD = """
import sys
from dgsim.base.child_pipes import take_pipes
requests, answers = take_pipes()
print("a library heard", repr(sys.stdin.read()))
answers.write(requests.read())
answers.flush()
"""


def test_a_library_can_neither_take_a_request_nor_spoil_an_answer():
    request = b"line\r\nline\n\x1a\xff"
    ended = subprocess.run([sys.executable, "-c", CHILD], input=request, capture_output=True, check=True)
    assert ended.stdout == request
    assert ended.stderr.strip() == b"a library heard ''"
