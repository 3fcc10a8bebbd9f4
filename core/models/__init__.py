"""Local models on CTranslate2, and remote ones behind the OpenAI API."""
