package dev.tarn.catalog;

import com.google.common.collect.Maps;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.iceberg.MetadataUpdate;

/**
 * Keeps a writer's own connection settings out of the properties that every viewer reads. Flink
 * sends all of its {@code WITH} options as table properties, so they are left out, not refused.
 */
public final class SecretProperties {
  /**
   * Whole option names, and endings that only a secret has: a property such as {@code resume-token}
   * is the user's data. Spark repeats each of a table's options under {@code option.}.
   */
  private static final Pattern SECRET =
      Pattern.compile(
          """
          (option\\.)?(
            token | credential | io-impl | src-catalog | catalog-props
            | urn:ietf:params:oauth:token-type:.*
            | header\\.(.*authorization | cookie | .*key | .*token | .*secret)
            | .*\\.(sas-token | account[.-]key)(\\..*)?
            | (adls | hf)\\.token
            | (.*[._-])?(
                password | credentials-json | (client | access[._-]?key)[._-]?secret | oauth2\\.credential
                | (secret | secret[._-]?access | api | private)[._-]?key
                | (access | auth | bearer | oauth2 | refresh | security | session)[._-]?token))
          """,
          Pattern.COMMENTS | Pattern.CASE_INSENSITIVE | Pattern.DOTALL);

  /** These are secret only if their value holds a password or key. */
  private static final Pattern ADDRESS = Pattern.compile("(?is)uri|.*connection-string.*");

  private static final Pattern WITH_PASSWORD =
      Pattern.compile(
          "(?i)^[\\w:+.-]*://[^/@:]*:[^/@]*@|(password|AccountKey|SharedAccessSignature)=");

  private static final Pattern STORAGE_SETTING =
      Pattern.compile("(?is)(gcs|s3|adls|adlfs|oss|hdfs|hf|client|fs)\\..*|py-io-impl");

  /** Flink's connector requires this option, which tells its options from a user's properties. */
  private static final String FLINK_CATALOG = "catalog-name";

  private SecretProperties() {}

  /** The properties that may be stored and served, in their order. */
  public static Map<String, String> strip(Map<String, String> properties) {
    boolean fromFlink = properties.containsKey(FLINK_CATALOG);
    return new LinkedHashMap<>(
        Maps.filterEntries(
            properties,
            property ->
                !isSecret(property.getKey().strip(), property.getValue())
                    && !(fromFlink && isStorageSetting(property.getKey()))));
  }

  public static List<MetadataUpdate> strip(List<MetadataUpdate> updates) {
    return updates.stream()
        .map(
            update ->
                update instanceof MetadataUpdate.SetProperties set
                    ? new MetadataUpdate.SetProperties(strip(set.updated()))
                    : update)
        .toList();
  }

  /** PyIceberg sets up its storage client from these, and would send its token where they say. */
  public static boolean isStorageSetting(String key) {
    return STORAGE_SETTING.matcher(key.strip()).matches();
  }

  private static boolean isSecret(String key, String value) {
    return SECRET.matcher(key).matches()
        || (ADDRESS.matcher(key).matches() && WITH_PASSWORD.matcher(value).find());
  }
}
