package dev.tarn.access.identity;

import static dev.tarn.testing.Deployment.GOOGLE;
import static dev.tarn.testing.Lake.TABLES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.api.gax.core.FixedCredentialsProvider;
import com.google.api.gax.rpc.PermissionDeniedException;
import com.google.auth.oauth2.AccessToken;
import com.google.auth.oauth2.GoogleCredentials;
import com.google.cloud.biglake.v1.CreateIcebergCatalogRequest;
import com.google.cloud.biglake.v1.IcebergCatalog;
import com.google.cloud.biglake.v1.IcebergCatalogServiceClient;
import com.google.cloud.biglake.v1.IcebergCatalogServiceSettings;
import com.google.protobuf.FieldMask;
import dev.tarn.testing.Api;
import dev.tarn.testing.Bucket;
import dev.tarn.testing.Deployment;
import dev.tarn.testing.Lake;
import dev.tarn.testing.Scratch;
import dev.tarn.testing.TestPostgres;
import dev.tarn.testing.TestServer;
import dev.tarn.testing.google.FakeGoogle;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Google's identities, and catalogs that reach the bucket as them. */
class GoogleSignInTest {
  private final TestServer server = TestServer.shared();
  private final Lake lake = server.newBucketLake();
  private final String domain = Scratch.unique("d") + ".example";
  private final String ann = "ann@" + domain;

  @AfterEach
  void resetGoogle() {
    GOOGLE.reset();
  }

  private Api.Response listAs(String token) {
    return lake.as(token).api().get("/namespaces");
  }

  /** An editor of the catalog, who has this role on its bucket. */
  private Lake editorWith(String name, String bucketRole) {
    String email = name + "@" + domain;
    server.grant(lake.prefix(), "editor", "user:" + email);
    if (!bucketRole.isEmpty()) {
      GOOGLE.grant(lake.id(), email, "roles/storage." + bucketRole);
    }
    return lake.as(GOOGLE.userToken(email));
  }

  @Test
  void grantsNothingUntilAPolicyNamesTheUserOrTheirDomain() {
    String token = GOOGLE.userToken(ann);
    listAs(token).refused(404, "user:" + ann);

    server.grant(lake.prefix(), "viewer", "domain:" + domain.toUpperCase(Locale.ROOT));

    listAs(token).ok();
    listAs(GOOGLE.userToken("ann@sub." + domain)).refused(404);
  }

  @Test
  void knowsAServiceAccountWithoutTheEmailScopeByItsNumber() {
    String email = Scratch.unique("etl") + "@test.iam.gserviceaccount.com";
    String member = "serviceAccount:" + GOOGLE.numericId(email);
    String token = GOOGLE.userToken(email, FakeGoogle.CLOUD_PLATFORM_SCOPE);
    listAs(token).refused(404, member);

    server.grant(lake.prefix(), "viewer", member);

    listAs(token).ok();
    listAs(GOOGLE.userToken(email)).ok();
  }

  @Test
  void refusesATokenWithoutTheScopeOrAnOwner() {
    server.grant(lake.prefix(), "viewer", "user:" + ann);

    listAs(GOOGLE.userToken(ann, FakeGoogle.EMAIL_SCOPE)).refused(401, "cloud-platform");
    listAs(GOOGLE.userToken(ann, FakeGoogle.CLOUD_PLATFORM_SCOPE)).refused(401, "userinfo.email");
    listAs(Bucket.vendedIn(lake.create("t")).token()).refused(401, "downscoped");
    listAs(
            GOOGLE.userToken(
                ann, FakeGoogle.EMAIL_SCOPE, "https://www.googleapis.com/auth/bigquery"))
        .ok();
  }

  @Test
  void refusesATokenThatAUserGaveToAnotherApp() {
    server.grant(lake.prefix(), "viewer", "user:" + ann);
    String app = "1234-notebook.apps.googleusercontent.com";
    String defaultCredentials =
        "764086051850-6qr4p6gpi6hn506pt8ejuq83di341hur.apps.googleusercontent.com";

    listAs(GOOGLE.appToken(ann, app)).refused(401, app, "--google-client-id");
    listAs(GOOGLE.appToken(ann, "1234")).refused(401, "--google-client-id");
    listAs(GOOGLE.appToken(ann, defaultCredentials)).ok();
    try (TestServer trusting = server.sibling("--google-client-id= " + app)) {
      lake.on(trusting).as(GOOGLE.appToken(ann, app)).api().get("/namespaces").ok();
      lake.on(trusting).as(GOOGLE.userToken(ann)).api().get("/namespaces").ok();
    }
  }

  @Test
  void asksGoogleOnceForATokenAndSays503WhenItIsDown() {
    server.grant(lake.prefix(), "viewer", "user:" + ann);
    String known = GOOGLE.userToken(ann);
    listAs(known).ok();

    GOOGLE.fail(FakeGoogle.Service.TOKEN_INFO, 429);

    listAs(known).ok();
    listAs(GOOGLE.userToken(ann)).refused(503, "tokeninfo");
  }

  @Test
  void sendsNoTarnSecretToGoogleHoweverItIsMistyped() {
    Deployment.Account account = server.newAccount();
    String secret = account.secret();
    long before = GOOGLE.count(FakeGoogle.Service.TOKEN_INFO);

    for (String mistyped :
        List.of(
            secret + "0",
            "\"" + secret + "\"",
            account.id() + ":" + secret,
            secret.substring(2),
            secret.toUpperCase(Locale.ROOT))) {
      listAs(mistyped).refused(401);
    }

    assertThat(GOOGLE.count(FakeGoogle.Service.TOKEN_INFO)).isEqualTo(before);
    assertThat(GOOGLE.presentedTokens()).noneMatch(token -> token.contains("tarn_"));
  }

  @Test
  void isOffUntilTheOperatorTurnsItOn() {
    String token = GOOGLE.userToken(ann);
    try (TestServer plain = new TestServer(TestPostgres.newDatabase())) {
      plain
          .anonymous()
          .as(token)
          .get("/iceberg/v1/restcatalog/v1/config")
          .refused(401, "--google-sign-in");
    }
    assertThat(GOOGLE.presentedTokens()).doesNotContain(token);
  }

  @Test
  void inEndUserModeServesNothingThatTheBucketRefuses() {
    String etag = lake.api().post(TABLES, Lake.table("t")).header("ETag");
    Lake allowed = editorWith("ann", "objectUser");
    Lake refused = editorWith("bob", "");
    Bucket.vendedIn(refused.load("t"));

    lake.patch("{`credential-mode`:`CREDENTIAL_MODE_END_USER`}").ok();

    assertThat(allowed.load("t").ok().text()).doesNotContain("gcs.oauth2");
    allowed.api().get(TABLES + "/t?snapshots=refs").ok();
    for (Api.Response reply :
        List.of(
            refused.load("t"),
            refused.api().get(TABLES + "/t?snapshots=refs"),
            refused.api().with("If-None-Match", etag).get(TABLES + "/t"),
            refused.commit("t"),
            refused.api().post(TABLES + "/t/unregister", ""),
            refused.create(Lake.table("u")))) {
      reply.refused(403, "user:bob@" + domain);
    }
    lake.load("t").refused(403, "CREDENTIAL_MODE_VENDED_CREDENTIALS");
  }

  @Test
  void inEndUserModeWritesAndPurgesAsTheCaller() {
    lake.patch("{`credential-mode`:1}").ok();
    GOOGLE.revoke(lake.id(), Deployment.SERVER_ACCOUNT);
    Lake writer = editorWith("ann", "objectUser");
    writer.create("t");

    editorWith("bob", "objectViewer").api().delete(TABLES + "/t?purgeRequested=true").refused(403);
    writer.setProperty("t", "k", "v").ok();
    writer.api().delete(TABLES + "/t?purgeRequested=true").ok();

    assertThat(lake.files()).isEmpty();
    lake.patch("{`credential-mode`:2}")
        .refused(403, "--member=serviceAccount:" + Deployment.SERVER_ACCOUNT);
  }

  @Test
  void googlesOwnClientManagesACatalog() throws IOException {
    String project = "projects/" + Scratch.unique("project");
    String bucket = Deployment.newBucket();
    server.grant(project, "editor", "user:" + ann);
    GoogleCredentials credentials =
        GoogleCredentials.create(
            AccessToken.newBuilder().setTokenValue(GOOGLE.userToken(ann)).build());
    var settings =
        IcebergCatalogServiceSettings.newHttpJsonBuilder()
            .setEndpoint(server.url())
            .setCredentialsProvider(FixedCredentialsProvider.create(credentials));
    CreateIcebergCatalogRequest create =
        CreateIcebergCatalogRequest.newBuilder()
            .setParent(project)
            .setIcebergCatalogId(bucket)
            .setIcebergCatalog(
                IcebergCatalog.newBuilder()
                    .setCatalogType(IcebergCatalog.CatalogType.CATALOG_TYPE_GCS_BUCKET))
            .build();

    try (IcebergCatalogServiceClient client =
        IcebergCatalogServiceClient.create(settings.build())) {
      assertThatThrownBy(() -> client.createIcebergCatalog(create))
          .isInstanceOf(PermissionDeniedException.class)
          .hasStackTraceContaining("--member=user:" + ann + " --role=roles/storage.objectUser");
      GOOGLE.grant(bucket, ann, "roles/storage.objectUser");
      IcebergCatalog created = client.createIcebergCatalog(create);

      assertThat(created.getCredentialMode())
          .isEqualTo(IcebergCatalog.CredentialMode.CREDENTIAL_MODE_END_USER);
      assertThat(created.getDefaultLocation()).isEqualTo("gs://" + bucket);
      assertThat(created.getCreateTime().getSeconds()).isPositive();
      assertThat(client.getIcebergCatalog(project + "/catalogs/" + bucket)).isEqualTo(created);
      assertThat(client.listIcebergCatalogs(project).iterateAll()).containsExactly(created);
      assertThat(client.updateIcebergCatalog(created, mask("credential_mode")).getUpdateTime())
          .isNotEqualTo(created.getUpdateTime());

      settings.setCredentialsProvider(
          FixedCredentialsProvider.create(
              GoogleCredentials.create(
                  AccessToken.newBuilder().setTokenValue(server.token()).build())));
      try (IcebergCatalogServiceClient administrator =
          IcebergCatalogServiceClient.create(settings.build())) {
        IcebergCatalog vending =
            created.toBuilder()
                .setCredentialMode(IcebergCatalog.CredentialMode.CREDENTIAL_MODE_VENDED_CREDENTIALS)
                .build();
        assertThat(
                administrator
                    .updateIcebergCatalog(vending, mask("credential_mode"))
                    .getBiglakeServiceAccount())
            .isEqualTo(Deployment.SERVER_ACCOUNT);
      }
    }
  }

  private static FieldMask mask(String path) {
    return FieldMask.newBuilder().addPaths(path).build();
  }
}
