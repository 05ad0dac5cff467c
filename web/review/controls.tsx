import { useState } from "preact/hooks";
import { Icon } from "../parts/icons.js";
import { keyHelp } from "./keys.js";
import { Modal } from "./modal.js";

interface SwitchProps {
  label: string;
  /** The names of off and on. */
  names: [string, string];
  isOn: boolean;
  shortcut: string;
  onChange(isOn: boolean): void;
}

export function Switch({ label, names, isOn, shortcut, onChange }: SwitchProps) {
  return (
    <fieldset class="switch" aria-label={label}>
      {names.map((name, index) => {
        const isChosen = isOn === (index === 1);
        return (
          <button
            key={name}
            type="button"
            aria-pressed={isChosen}
            aria-keyshortcuts={isChosen ? undefined : shortcut}
            onClick={() => onChange(index === 1)}
          >
            {name}
          </button>
        );
      })}
    </fieldset>
  );
}

export function KeyHelp() {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <button type="button" class="quiet key-help" aria-keyshortcuts="?" onClick={() => setOpen(true)}>
        <Icon name="keyboard" />
        Keys
      </button>
      {isOpen && (
        <Modal title="Keys" onClose={() => setOpen(false)}>
          <dl class="facts">
            {keyHelp.map(([keys, does]) => (
              <div key={does}>
                <dt class="actions">
                  {keys.map((key) => (
                    <kbd key={key}>{key}</kbd>
                  ))}
                </dt>
                <dd>{does}</dd>
              </div>
            ))}
          </dl>
        </Modal>
      )}
    </>
  );
}
