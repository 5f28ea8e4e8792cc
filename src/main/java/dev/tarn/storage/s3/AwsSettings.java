package dev.tarn.storage.s3;

import java.nio.file.Path;
import java.util.Map;
import org.apache.iceberg.aws.AwsClientProperties;
import org.apache.iceberg.aws.s3.S3FileIOProperties;
import org.jspecify.annotations.Nullable;

/**
 * Where S3 and its token service are, and who the server is there.
 *
 * @param s3Endpoint null for Amazon's
 * @param stsEndpoint null for Amazon's, in the region of each call
 * @param credentialsFile null for the SDK's default chain
 * @param role the role for the server's calls and vended sessions, unless a catalog names its own
 */
public record AwsSettings(
    String region,
    @Nullable String s3Endpoint,
    @Nullable String stsEndpoint,
    @Nullable Path credentialsFile,
    @Nullable String role) {
  public static final AwsSettings DEFAULT = new AwsSettings("us-east-1", null, null, null, null);

  /** Whether the text is a role's ARN. Other stores than Amazon's leave the account out. */
  public static boolean isRole(String text) {
    return text.matches(
        "arn:[a-z-]{3,10}:iam:[a-z0-9-]{0,63}:[\\w-]{0,64}:role/[\\w+=,.@/-]{1,576}");
  }

  public boolean onAmazon() {
    return s3Endpoint == null;
  }

  public Map<String, String> clientDefaults() {
    return s3Endpoint == null
        ? Map.of(
            AwsClientProperties.CLIENT_REGION,
            region,
            S3FileIOProperties.CROSS_REGION_ACCESS_ENABLED,
            "true")
        : Map.of(
            AwsClientProperties.CLIENT_REGION,
            region,
            S3FileIOProperties.ENDPOINT,
            s3Endpoint,
            S3FileIOProperties.PATH_STYLE_ACCESS,
            "true",
            // Many stores refuse the checksums that Amazon's SDK appends to a chunked upload.
            S3FileIOProperties.CHUNKED_ENCODING_ENABLED,
            "false");
  }
}
