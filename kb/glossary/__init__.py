"""Glossaries: YAML files of terms and acronyms."""
