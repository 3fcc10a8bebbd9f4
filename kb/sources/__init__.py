"""Folders, git repositories, web pages and sitemaps that a knowledge base follows."""
