import { EC2 } from "@aws-sdk/client-ec2";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import type { Server } from "node:http";
import { join } from "node:path";
import { addLocalName } from "../network";
import { freePort, Program } from "../process";
import type { Values } from "../stand-in/values";
import { instantFleet } from "./fleet";
import { IamEnforcement } from "./iam/enforcement";
import { webIdentity } from "./iam/web-identity";
import { motoImages, type Image } from "./images";
import { createProxy, type AwsRequest } from "./proxy";
import { RunningInstances } from "./running-instances";
import { createShims } from "./shims";

/** The SDK puts the account's id before this endpoint's host, so it cannot be an address. */
const S3_CONTROL = "s3-control.rig";

const CREDENTIALS = { accessKeyId: "rig", secretAccessKey: "rig" };

/** The AWS emulator behind its proxy. */
export class Moto {
  /** Every request so far, in order. */
  readonly requests: AwsRequest[] = [];
  /** A test may add its own, for instance to make a call fail. The first sees a request first. */
  readonly shims = createShims();
  readonly iam = new IamEnforcement(this);
  readonly instances: RunningInstances;
  readonly region: string;
  readonly account: string;
  private readonly port = freePort();
  private readonly profiles = new Set(["default"]);
  private images: ReturnType<typeof motoImages> = [];
  private program?: Program;
  private proxy?: Server;

  /** `provider` is the stack's block for the aws provider. */
  constructor(
    private readonly scratch: string,
    provider: Values,
  ) {
    this.region = provider.region;
    this.account =
      provider.allowed_account_ids?.[0] ?? provider.assume_role?.[0].role_arn.split(":")[4] ?? "123456789012";
    this.instances = new RunningInstances(new EC2(this.config));
    this.shims.unshift(instantFleet(this), this.instances.shim, webIdentity(this));
  }

  /** For any client of the AWS SDK: `new EC2Client(rig.aws.config)`. */
  get config() {
    return { endpoint: `http://127.0.0.1:${this.port}`, region: this.region, credentials: { ...CREDENTIALS } };
  }

  /** For any program that uses an AWS SDK. */
  get env() {
    return {
      AWS_ENDPOINT_URL: this.config.endpoint,
      AWS_ENDPOINT_URL_S3_CONTROL: `http://${S3_CONTROL}:${this.port}`,
      AWS_SHARED_CREDENTIALS_FILE: join(this.scratch, "credentials"),
    };
  }

  async start(images: Image[]) {
    const imagesFile = join(this.scratch, "images.json");
    this.images = motoImages(images, this.region, this.account);
    writeFileSync(imagesFile, JSON.stringify(this.images));
    const port = freePort();
    this.program = new Program(
      "python",
      [join(__dirname, "serve-moto.py"), "--host", "127.0.0.1", "--port", String(port)],
      {
        env: { MOTO_AMIS_PATH: imagesFile, MOTO_ACCOUNT_ID: this.account, MOTO_IAM_LOAD_MANAGED_POLICIES: "true" },
      },
    );
    await this.program.until(/Running on/);
    this.proxy = createProxy(port, () => [this.iam.shim, ...this.shims], this.requests);
    await once(this.proxy.listen(this.port, "127.0.0.1"), "listening");
    addLocalName(`${this.account}.${S3_CONTROL}`);
  }

  /** As in "v1.12.11". Undefined for any image but Sidero's. */
  officialTalosVersion(imageId: string) {
    return /^talos-(v[\d.]+)-/.exec(this.images.findLast(({ ami_id }) => ami_id === imageId)?.name ?? "")?.[1];
  }

  /** Calls a JSON API for which the project has no client. `target` is as in "AWSEvents.PutEvents". */
  async callJson(service: string, target: string, body: object): Promise<Values> {
    const response = await fetch(this.config.endpoint, {
      method: "POST",
      headers: {
        "content-type": "application/x-amz-json-1.1",
        "x-amz-target": target,
        authorization: this.authorization(service),
      },
      body: JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`moto refused ${target}: ${await response.text()}`);
    return (await response.json()) as Values;
  }

  /** Reads from a REST API for which the project has no client. */
  async callRest(service: string, path: string) {
    return (
      await fetch(this.config.endpoint + path, { headers: { authorization: this.authorization(service) } })
    ).text();
  }

  /** moto reads the service and the region from this header, and checks no signature. */
  private authorization(service: string) {
    return `AWS4-HMAC-SHA256 Credential=rig/20260101/${this.region}/${service}/aws4_request, Signature=0`;
  }

  /** Gives a profile the dummy keys. */
  addProfile(name = "default") {
    this.profiles.add(name);
    const keys = `aws_access_key_id = ${CREDENTIALS.accessKeyId}\naws_secret_access_key = ${CREDENTIALS.secretAccessKey}`;
    const sections = [...this.profiles].map((profile) => `[${profile}]\n${keys}\n`);
    writeFileSync(this.env.AWS_SHARED_CREDENTIALS_FILE, sections.join(""));
  }

  /** moto's own output, with the traceback of any call that crashed it. */
  get log() {
    return this.program?.output ?? "";
  }

  async stop() {
    this.proxy?.close().closeAllConnections();
    await this.program?.kill();
  }
}
