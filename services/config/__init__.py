"""Where dwim keeps its files (`folders`) and what `config.yaml` says (`settings`, read by `yaml_file`)."""
