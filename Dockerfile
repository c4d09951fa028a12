FROM python:3.11-slim

COPY . /source
RUN pip install --no-cache-dir --constraint /source/constraints.txt /source \
    && useradd --create-home mullover \
    && install -d -o mullover /home/mullover/data /home/mullover/.cache

USER mullover
WORKDIR /home/mullover
EXPOSE 8080
ENTRYPOINT ["mullover"]
CMD ["serve"]
