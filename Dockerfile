FROM python:3.15-slim AS build
RUN pip install --no-cache-dir "uv>=0.14,<0.15"
WORKDIR /source
ENV UV_PROJECT_ENVIRONMENT=/opt/reversteem UV_PYTHON_DOWNLOADS=never UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1
# uv rather than pip, because only uv reads the setting that leaves out scrypt and its C compiler.
COPY pyproject.toml README.md LICENSE ./
RUN uv sync --no-dev --no-install-project
COPY . .
RUN uv sync --no-dev --no-editable

FROM python:3.15-slim
RUN useradd --uid 10001 --create-home reversteem && install -d -o reversteem -g reversteem /data
COPY --from=build /opt/reversteem /opt/reversteem
ENV PATH=/opt/reversteem/bin:$PATH REVERSTEEM_HOST=0.0.0.0
USER 10001
WORKDIR /data
EXPOSE 8000
ENTRYPOINT ["reversteem"]
CMD ["run", "--data-dir", "/data"]
