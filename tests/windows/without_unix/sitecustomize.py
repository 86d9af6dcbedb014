"""Takes away what Windows lacks, in each Python process that has this folder on its PYTHONPATH.

The modules are gone for everyone. The attributes are hidden from dwellsim alone, since the standard
library needs them to work on this system.
"""

import importlib.util
import sys
import warnings
from types import ModuleType

OURS = importlib.util.find_spec("dwellsim").submodule_search_locations[0]
MODULES = "fcntl grp pty pwd readline resource syslog termios tty"
ATTRIBUTES = {
    "os": """fork forkpty register_at_fork killpg setsid setpgid getpgid getpgrp nice wait wait4
        sched_getaffinity getuid geteuid uname statvfs sysconf getloadavg mkfifo fchmod chown
        set_blocking get_blocking pread O_NOFOLLOW O_DIRECTORY O_NONBLOCK O_CLOEXEC WNOHANG""",
    "signal": """SIGHUP SIGKILL SIGPIPE SIGALRM SIGCHLD SIGQUIT SIGSTOP SIGUSR1 SIGUSR2 SIGWINCH
        alarm pause setitimer siginterrupt pthread_kill pthread_sigmask""",
    "select": "poll epoll kqueue",
    "socket": "AF_UNIX TCP_CORK SO_REUSEPORT MSG_DONTWAIT",
    "time": "tzset clock_gettime",
}


def hide(module, names):
    class Hiding(ModuleType):
        def __getattribute__(self, name):
            if name in names and sys._getframe(1).f_code.co_filename.startswith(OURS):
                raise AttributeError(f"Windows has no {module.__name__}.{name}")
            return super().__getattribute__(name)

    module.__class__ = Hiding


sys.modules.update(dict.fromkeys(MODULES.split()))
for name, attributes in ATTRIBUTES.items():
    hide(importlib.import_module(name), set(attributes.split()))
# Windows reads a file in a legacy code page, unless it is told the encoding.
warnings.simplefilter("ignore", EncodingWarning)
warnings.filterwarnings("error", category=EncodingWarning, module="dwellsim")
