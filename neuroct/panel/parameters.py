"""Binds controls to the fields of a frozen parameter dataclass."""

from collections.abc import Callable, Mapping
from enum import Enum
from typing import Any

import qt


class ParameterForm:
    """Defaults come from the dataclass, never from the `.ui` file.

    A bool takes a check box, an enum a combo box (which is filled here), and a number a spin box or slider. A field
    whose default is None takes a spin box with a `specialValueText`: its minimum stands for None.
    `changed` is called with the fields that the user has just set.
    """

    def __init__(
        self,
        defaults: Any,
        controls: Mapping[str, qt.QWidget],
        reset_button: qt.QAbstractButton,
        changed: Callable[[dict[str, Any]], None],
    ) -> None:
        self._defaults = {name: getattr(defaults, name) for name in controls}
        self._controls, self._changed, self._showing = controls, changed, False
        for name, control in controls.items():
            self._connect(name, control)
        reset_button.clicked.connect(lambda: changed(dict(self._defaults)))
        self.show(defaults)

    def show(self, parameters: Any) -> None:
        self._showing = True
        try:
            for name, control in self._controls.items():
                value = getattr(parameters, name)
                if value == self._value(name):
                    continue  # a spin box would lose what is being typed
                if isinstance(value, bool):
                    control.checked = value
                elif isinstance(value, Enum):
                    control.currentIndex = list(type(value)).index(value)
                else:
                    control.value = control.minimum if value is None else value
        finally:
            self._showing = False

    def _connect(self, name: str, control: qt.QWidget) -> None:
        def on_edit(*_arguments: Any) -> None:
            if not self._showing:
                self._changed({name: self._value(name)})

        default = self._defaults[name]
        if isinstance(default, bool):
            control.connect("toggled(bool)", on_edit)
        elif isinstance(default, Enum):
            control.addItems([str(choice.value) for choice in type(default)])
            control.connect("currentIndexChanged(int)", on_edit)
        else:
            control.connect("valueChanged(int)" if control.inherits("QSpinBox") else "valueChanged(double)", on_edit)

    def _value(self, name: str) -> Any:
        control, default = self._controls[name], self._defaults[name]
        if isinstance(default, bool):
            return control.checked
        if isinstance(default, Enum):
            return list(type(default))[control.currentIndex]
        return None if default is None and control.value == control.minimum else control.value
