"""The first that Python runs. Standard input has the request, with the text of each module of `pga_tracer`."""
import sys

# With -c, Python looks for modules in the current folder first. That may be anybody's.
sys.path[:] = [entry for entry in sys.path if entry]

import importlib  # noqa: E402
import json  # noqa: E402
from importlib.machinery import ModuleSpec  # noqa: E402
from types import ModuleType  # noqa: E402

request = json.load(sys.stdin.buffer)


class Bundle:
    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name.partition(".")[0] != "pga_tracer":
            return None
        return ModuleSpec(name, self, is_package="." not in name)  # type: ignore[arg-type]

    def create_module(self, _: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        name = (module.__name__.partition(".")[2] or "__init__") + ".py"
        module.__file__ = f"<pga_tracer>/{name}"
        exec(compile(request["modules"][name], module.__file__, "exec"), vars(module))


sys.meta_path.insert(0, Bundle())
importlib.import_module("pga_tracer.main").main(request)
