"""A Bedrock Knowledge Base of runbooks, on S3 Vectors."""

from aws_cdk import Aws, CfnOutput, RemovalPolicy, Stack
from aws_cdk import aws_bedrock as bedrock
from aws_cdk import aws_s3 as s3
from aws_cdk import aws_s3vectors as s3vectors
from constructs import Construct

from infra.parts import allow, service_role

_EMBEDDER = f"arn:{Aws.PARTITION}:bedrock:{Aws.REGION}::foundation-model/amazon.titan-embed-text-v2:0"
_DIMENSIONS = 1024
_VECTOR_CALLS = ("DeleteVectors", "GetIndex", "GetVectors", "PutVectors", "QueryVectors")


class KnowledgeBase(Construct):
    def __init__(self, scope: Stack, name: str) -> None:
        super().__init__(scope, name)
        documents = s3.Bucket(
            self,
            "Documents",
            block_public_access=s3.BlockPublicAccess.BLOCK_ALL,
            enforce_ssl=True,
            auto_delete_objects=True,
            removal_policy=RemovalPolicy.DESTROY,
        )
        index = s3vectors.CfnIndex(
            self,
            "Index",
            vector_bucket_arn=s3vectors.CfnVectorBucket(self, "Vectors").attr_vector_bucket_arn,
            data_type="float32",
            dimension=_DIMENSIONS,
            distance_metric="cosine",
            # A passage would not fit in the 2 KB that filterable metadata may take.
            metadata_configuration=s3vectors.CfnIndex.MetadataConfigurationProperty(
                non_filterable_metadata_keys=["AMAZON_BEDROCK_TEXT", "AMAZON_BEDROCK_METADATA"]
            ),
        )
        role = service_role(self, "Role", "bedrock")
        allow(role, ["bedrock:InvokeModel"], _EMBEDDER)
        allow(role, ["s3:ListBucket", "s3:GetObject"], documents.bucket_arn, documents.arn_for_objects("*"))
        allow(role, [f"s3vectors:{call}" for call in _VECTOR_CALLS], index.attr_index_arn)

        base = bedrock.CfnKnowledgeBase
        self.base = base(
            self,
            "Base",
            name=f"{scope.stack_name}-runbooks",
            role_arn=role.role_arn,
            knowledge_base_configuration=base.KnowledgeBaseConfigurationProperty(
                type="VECTOR",
                vector_knowledge_base_configuration=base.VectorKnowledgeBaseConfigurationProperty(
                    embedding_model_arn=_EMBEDDER
                ),
            ),
            storage_configuration=base.StorageConfigurationProperty(
                type="S3_VECTORS",
                s3_vectors_configuration=base.S3VectorsConfigurationProperty(index_arn=index.attr_index_arn),
            ),
        )
        self.base.node.add_dependency(role)  # Bedrock tries the role's policy as it creates the base
        source = bedrock.CfnDataSource(
            self,
            "Source",
            name="runbooks",
            knowledge_base_id=self.base.attr_knowledge_base_id,
            data_source_configuration=bedrock.CfnDataSource.DataSourceConfigurationProperty(
                type="S3",
                s3_configuration=bedrock.CfnDataSource.S3DataSourceConfigurationProperty(
                    bucket_arn=documents.bucket_arn
                ),
            ),
        )
        CfnOutput(scope, "RunbookBucket", value=documents.bucket_name)
        CfnOutput(scope, "KnowledgeBaseId", value=self.base.attr_knowledge_base_id)
        CfnOutput(scope, "DataSourceId", value=source.attr_data_source_id)
