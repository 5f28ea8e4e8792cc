package dev.tarn.catalog.remote;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import com.nimbusds.jose.EncryptionMethod;
import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWEAlgorithm;
import com.nimbusds.jose.JWEHeader;
import com.nimbusds.jose.JWEObject;
import com.nimbusds.jose.Payload;
import com.nimbusds.jose.crypto.DirectDecrypter;
import com.nimbusds.jose.crypto.DirectEncrypter;
import dev.tarn.db.SecretFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.ParseException;
import java.util.Optional;
import org.apache.iceberg.exceptions.ServiceFailureException;

/**
 * Encrypts the secrets of remotes and webhooks with a key in a file, so that no dump or backup of
 * the database holds one.
 */
public record SecretBox(Path keyFile) {
  public Secret.Sealed seal(Secret.Plain secret) {
    JWEObject sealed =
        new JWEObject(
            new JWEHeader(JWEAlgorithm.DIR, EncryptionMethod.A256GCM),
            new Payload(FederationSettings.JSON.valueToTree(secret).toString()));
    try {
      sealed.encrypt(new DirectEncrypter(key(SecretFile.readOrCreate(keyFile, ""))));
    } catch (IOException | JOSEException e) {
      throw new ServiceFailureException(
          e,
          "Cannot encrypt the secret: the server cannot read or create %s in its data folder.",
          keyFile.getFileName());
    }
    return new Secret.Sealed(sealed.serialize());
  }

  /** Empty if this server's key is not the one that sealed it. */
  public Optional<Secret.Plain> open(Secret.Sealed secret) {
    try {
      JWEObject sealed = JWEObject.parse(secret.text());
      sealed.decrypt(new DirectDecrypter(key(Files.readString(keyFile).strip())));
      return Optional.of(
          FederationSettings.JSON.readValue(sealed.getPayload().toBytes(), Secret.Plain.class));
    } catch (IOException | JOSEException | ParseException otherKey) {
      return Optional.empty();
    }
  }

  private static byte[] key(String text) {
    return Hashing.sha256().hashString(text, UTF_8).asBytes();
  }
}
