FROM python:3.11-slim-bookworm AS base
ENV PATH=/opt/footnote/bin:$PATH \
    FOOTNOTE_MODEL_CACHE=/models \
    PYTHONUNBUFFERED=1


# The source and the raw model downloads stay behind in this stage.
FROM base AS build
# pycld2 has no wheel for Linux on ARM.
RUN apt-get update && apt-get install --yes --no-install-recommends g++
COPY . /source
RUN python -m venv /opt/footnote \
    && /opt/footnote/bin/pip install --no-cache-dir --constraint /source/constraints.txt /source
# --build-arg MODELS=--multilingual adds the models for other languages than English.
ARG MODELS=
RUN footnote models $MODELS


FROM base
# Tesseract reads scans and images, and its osd data tells which way up they are; git and ssh fetch repositories.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends git openssh-client tesseract-ocr tesseract-ocr-osd \
    && rm -rf /var/lib/apt/lists/*
RUN useradd --uid 10001 --user-group --create-home footnote \
    && install --directory --owner footnote --group footnote --mode 700 /data /models
COPY --from=build /opt/footnote /opt/footnote
# Writable, because documents in another language make Footnote fetch further models.
COPY --from=build --chown=footnote:footnote /models /models

ENV FOOTNOTE_HOME=/data
USER 10001:10001
WORKDIR /data
VOLUME /data
CMD ["footnote", "serve"]
