import { EC2 } from "@aws-sdk/client-ec2";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import type { Server } from "node:http";
import { join } from "node:path";
import { freePort, Program } from "../process";
import type { Values } from "../stand-in/values";
import { motoImages, type Image } from "./images";
import { createProxy, type AwsRequest } from "./proxy";
import { RunningInstances } from "./running-instances";
import { createShims } from "./shims";

const CREDENTIALS = { accessKeyId: "rig", secretAccessKey: "rig" };

/** The AWS emulator behind its proxy. */
export class Moto {
  /** Every request so far, in order. */
  readonly requests: AwsRequest[] = [];
  /** A test may add its own, for instance to make a call fail. The first sees a request first. */
  readonly shims = createShims();
  readonly instances: RunningInstances;
  readonly region: string;
  readonly account: string;
  private readonly port = freePort();
  private readonly profiles = new Set(["default"]);
  private program?: Program;
  private proxy?: Server;

  /** `provider` is the stack's block for the aws provider. */
  constructor(
    private readonly scratch: string,
    provider: Values,
  ) {
    this.region = provider.region;
    this.account = provider.allowed_account_ids?.[0] ?? "123456789012";
    this.instances = new RunningInstances(new EC2(this.config));
    this.shims.unshift(this.instances.shim);
  }

  /** For any client of the AWS SDK: `new EC2Client(rig.aws.config)`. */
  get config() {
    return { endpoint: `http://127.0.0.1:${this.port}`, region: this.region, credentials: { ...CREDENTIALS } };
  }

  /** For any program that uses an AWS SDK. */
  get env() {
    return { AWS_ENDPOINT_URL: this.config.endpoint, AWS_SHARED_CREDENTIALS_FILE: join(this.scratch, "credentials") };
  }

  async start(images: Image[]) {
    const imagesFile = join(this.scratch, "images.json");
    writeFileSync(imagesFile, JSON.stringify(motoImages(images, this.region, this.account)));
    const port = freePort();
    this.program = new Program("moto_server", ["--host", "127.0.0.1", "--port", String(port)], {
      env: { MOTO_AMIS_PATH: imagesFile, MOTO_ACCOUNT_ID: this.account, MOTO_IAM_LOAD_MANAGED_POLICIES: "true" },
    });
    await this.program.until(/Running on/);
    this.proxy = createProxy(port, this.shims, this.requests);
    await once(this.proxy.listen(this.port, "127.0.0.1"), "listening");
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
