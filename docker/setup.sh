#!/bin/sh
# Makes an editor account for Spark and Trino, and saves the settings that Tarn prints for them.
# It runs at every start, so each step keeps what an earlier run made.
set -eu
umask 077
cd /opt/settings

TARN_TOKEN=$(cat /var/lib/tarn/admin-token)
export TARN_TOKEN

catalog=local
if [ -n "${BUCKET:-}" ]; then
  catalog=${BUCKET#gs://}
  tarn catalogs describe "$catalog" >/dev/null 2>&1 ||
    tarn catalogs create "$catalog" --catalog-type gcs-bucket --credential-mode vended-credentials
fi

if [ ! -s token ]; then
  tarn service-accounts create engines --format 'value(secret)' >token ||
    tarn service-accounts rotate engines --format 'value(secret)' >token
fi
tarn catalogs add-iam-policy-binding "$catalog" --member serviceAccount:engines --role roles/biglake.editor

TARN_TOKEN=$(cat token)
trino=$(tarn config trino "$catalog")
spark=$(tarn config spark "$catalog")

printf '%s\n' "$trino" | awk '{ sub(/[$][{]ENV:TARN_TOKEN[}]/, ENVIRON["TARN_TOKEN"]); print }' >tarn.properties
# Without a Hive metastore, whose lock would allow one shell at a time.
cat >spark-sql <<END
#!/bin/sh
TARN_TOKEN=\$(cat /opt/settings/token)
PATH=/opt/spark/bin:\$PATH
$spark \\
  --conf spark.sql.catalogImplementation=in-memory "\$@"
END
chmod u+x spark-sql
chown -R 1000:1000 .
