FROM python:3.11-slim

# libgomp is for the embedded model, libseccomp for the jail, and the font for Chinese in charts.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libgomp1 libseccomp2 fonts-noto-cjk \
    && rm -rf /var/lib/apt/lists/*

COPY . /source
RUN pip install --no-cache-dir --constraint /source/constraints.txt "/source[ocr]" \
    && useradd --create-home mullover \
    && install -d -o mullover /home/mullover/data /home/mullover/.cache

USER mullover
WORKDIR /home/mullover
EXPOSE 8080
ENTRYPOINT ["mullover"]
CMD ["serve"]
